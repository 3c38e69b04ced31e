import assert from "node:assert/strict";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

export function assertNear(actual, expected, tolerance, label = "") {
  const isNear = typeof actual === "number" && Math.abs(actual - expected) <= tolerance;
  assert.ok(isNear, `${label} ${actual} is not within ${tolerance} of ${expected}`);
}

/** A seeded source of standard normal numbers. */
export function normals(seed) {
  const generator = mersenne(seed);
  const uniform = () => uniformFloat64(generator);
  return () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
}
