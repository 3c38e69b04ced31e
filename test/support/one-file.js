import { join } from "node:path";
import { scratch } from "./scratch.js";

/** The path of a new file called `name`. */
export const oneFile = (name, contents) => join(scratch({ [name]: contents }), name);
