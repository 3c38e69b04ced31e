import { fileURLToPath } from "node:url";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const ROOT = fromRoot("");
export const CLI = fromRoot("dist/cli/main.js");
export const fixture = (path) => fromRoot(`test/fixtures/${path}`);
/** Public data and peers that are not part of the project. Only `*.real.js` and `*.slow.js` tests may use them. */
export const shared = (path) => fromRoot(`../shared/${path}`);
export const PYTHON = process.env.PYTHON ?? fromRoot(".venv/bin/python");
