import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { tensorBytes } from "../../dist/engine/graph/graph.js";
import { encodeModel } from "../../dist/engine/graph/onnx.js";
import { stageWiring } from "../../dist/engine/runtime/engine.js";
import { buildStages } from "../../dist/engine/runtime/stages.js";
import { placeParts } from "../../dist/engine/runtime/weights.js";
import { needs, PYTHON } from "../support/needs.js";
import { oracle } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { tinyPrograms } from "../support/tiny-programs.js";

test("the half-precision graphs pass ONNX's checker", needs("python"), async () => {
  const files = {};
  let models = 0;
  for (const [, program] of await tinyPrograms()) {
    for (const precision of ["float16", "bfloat16"]) {
      const [stage] = buildStages(program, { device: "cuda", precision });
      const { inputs, outputs } = stageWiring(stage);
      const weights = stage.graph.conversions.flatMap(placeParts);
      // The checker wants the weights' files to be long enough, whatever they hold.
      for (const weight of weights) files[weight.file] = Buffer.alloc(weight.offset + tensorBytes(weight));
      files[`${models++}.onnx`] = encodeModel(
        stage.graph,
        inputs,
        outputs.map((output) => ({ ...output, rank: 2 })),
        weights,
      );
    }
  }
  assert.equal(Number(execFileSync(PYTHON, [oracle("check_onnx.py"), scratch(files)])), models);
});
