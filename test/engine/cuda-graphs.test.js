import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { buildStages } from "../../dist/engine/runtime/stages.js";
import { fixture } from "../support/paths.js";
import { tinyPrograms } from "../support/tiny-programs.js";

/** From the CUDA provider's own registry of kernels, by test/oracles/cuda_kernels.py. */
const KERNELS = JSON.parse(readFileSync(fixture("cuda-kernels.json"), "utf8"));

for (const [name, program] of await tinyPrograms()) {
  test(`${name} needs only kernels that CUDA has`, () => {
    for (const precision of ["float16", "bfloat16"]) {
      const [{ graph }] = buildStages(program, { device: "cuda", precision });
      assert.ok(graph.nodes.some(({ outputs }) => outputs[0].type === precision));
      const lacking = graph.nodes.filter(({ op, outputs }) => !KERNELS[op]?.split(" ").includes(outputs[0].type));
      assert.deepEqual(
        lacking.map(({ op, outputs }) => `${op} in ${outputs[0].type}`),
        [],
      );
    }
  });
}
