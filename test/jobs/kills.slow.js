import { test } from "node:test";
import { killAndResume } from "../support/kills.js";

test("twenty kills at seeded moments, each resumed to the same result", (t) => killAndResume(t, 5, 2));
