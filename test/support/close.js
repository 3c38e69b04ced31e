import { assertNear } from "./numbers.js";

/** Every number in `expected`, however deep, has its like in `actual`. */
export function assertClose(actual, expected, tolerance, path = "value") {
  if (typeof expected === "number") {
    assertNear(actual, expected, tolerance, path);
  } else {
    for (const [key, value] of Object.entries(expected)) assertClose(actual[key], value, tolerance, `${path}.${key}`);
  }
}
