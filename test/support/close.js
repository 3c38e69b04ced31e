import assert from "node:assert/strict";
import { assertNear } from "./numbers.js";

/** Every number in `expected`, however deep, has its like in `actual`. Lists are as long, and all else is equal. */
export function assertClose(actual, expected, tolerance, path = "value") {
  if (Number.isFinite(expected)) return assertNear(actual, expected, tolerance, path);
  if (typeof expected !== "object" || expected === null) return assert.equal(actual, expected, path);
  if (expected.length !== undefined) assert.equal(actual.length, expected.length, `${path}.length`);
  else assert.notDeepEqual(expected, {}, `${path} expects nothing`);
  for (const [key, value] of Object.entries(expected)) assertClose(actual[key], value, tolerance, `${path}.${key}`);
}
