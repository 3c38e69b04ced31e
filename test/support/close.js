import assert from "node:assert/strict";

/** Every number in `expected`, however deep, has its like in `actual`. */
export function assertClose(actual, expected, tolerance, path = "value") {
  if (typeof expected === "number") {
    const close = typeof actual === "number" && Math.abs(actual - expected) <= tolerance;
    assert.ok(close, `${path} is ${actual}, not within ${tolerance} of ${expected}`);
  } else {
    for (const [key, value] of Object.entries(expected)) assertClose(actual[key], value, tolerance, `${path}.${key}`);
  }
}
