import assert from "node:assert/strict";

/** Asserts that `promise` fails with a LingrankError whose message fits every pattern. */
export const refuses = (promise, ...patterns) =>
  assert.rejects(promise, (error) => {
    assert.equal(error.name, "LingrankError", error.stack);
    for (const pattern of patterns) assert.match(error.message, pattern);
    return true;
  });
