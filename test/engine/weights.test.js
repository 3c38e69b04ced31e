import assert from "node:assert/strict";
import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Graph } from "../../dist/engine/graph/graph.js";
import { filled } from "../../dist/engine/graph/matrix.js";
import { openModel } from "../../dist/engine/model/model.js";
import { int8Product } from "../../dist/engine/quantise/int8.js";
import { weightsFolder } from "../../dist/engine/runtime/weights.js";
import { fromHalf, toHalf } from "../../dist/formats/weights/floats.js";
import { fixture } from "../support/paths.js";
import { openTinyModel, reconfigured, runOnce } from "../support/tiny-models.js";

const INT8 = { device: "cpu", precision: "int8" };

const copyOfLlama = (fields) => reconfigured("models/llama", (config) => ({ ...config, ...fields }));

test("converted weights that were cut short or overwritten are rebuilt", async () => {
  const { model, program, ids } = await openTinyModel("llama", copyOfLlama());
  const before = await runOnce(program, INT8, ids);
  const folder = weightsFolder(model);
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".bin"))
    .forEach((name, index) => {
      const path = join(folder, name);
      if (index % 2) truncateSync(path, 8);
      else writeFileSync(path, readFileSync(path).fill(0));
    });
  assert.deepEqual(await runOnce(program, INT8, ids), before);
});

test("weights that do not fit the configuration are named", async () => {
  for (const [fields, message] of [
    [{ intermediate_size: 128 }, /mlp\.\w+\.weight has the shape \[\d+,\d+\], but the configuration implies/],
    [{ num_hidden_layers: 4 }, /has no floating-point tensor layers\.3\./],
  ]) {
    const { program, ids } = await openTinyModel("llama", copyOfLlama(fields));
    await assert.rejects(runOnce(program, INT8, ids), message);
  }
});

test("a token beyond the vocabulary is refused", async () => {
  const { program } = await openTinyModel("llama");
  await assert.rejects(runOnce(program, INT8, [[0, 320]]), /tokenizer does not fit the model/);
});

test("a download that was cut short is named", async () => {
  const folder = copyOfLlama();
  truncateSync(join(folder, "model.safetensors"), 50_000);
  const { program, ids } = await openTinyModel("llama", folder);
  await assert.rejects(runOnce(program, INT8, ids), /model\.safetensors is not a whole safetensors file/);
});

test("mixed takes back the rounding of the activations, which int8 does not", async () => {
  const model = await openModel(fixture("models/llama"));
  const row = (name, values) => ({ ...filled(0, 64), recipe: name, read: () => Float32Array.from(values) });
  // One outlier makes the other activations round badly. The weights are whole numbers, which round to themselves.
  const x = Array.from({ length: 64 }, (_, at) => (at === 0 ? 50 : 0.19));
  const weights = x.map((_, at) => (at % 2) * 127);
  const exact = 32 * 127 * 0.19;
  const step = (graph) => ({ output: int8Product(graph, graph.matrix(row("x", x)), [row("weights", weights)]) });
  const error = async (precision) =>
    Math.abs(
      (await runOnce({ model, name: "outlier", steps: [step] }, { ...INT8, precision }, [[0]]))[0][0] / exact - 1,
    );
  assert.ok((await error("int8")) > 0.5);
  assert.ok((await error("mixed")) < 0.0001);
});

test("the largest inputs and weights do not saturate an int8 product", async () => {
  const model = await openModel(fixture("models/llama"));
  const step = (graph) => ({ output: int8Product(graph, graph.matrix(filled(1, 64)), [filled(1, 64)]) });
  const [[product]] = await runOnce({ model, name: "ones", steps: [step] }, INT8, [[0]]);
  assert.ok(Math.abs(product - 64) < 0.6, `${product}`);
});

test("a graph holds each repeated computation once", () => {
  const graph = new Graph(INT8);
  const x = { name: "x", type: "float32" };
  assert.equal(graph.add(x, graph.scalar(1)), graph.add(x, graph.scalar(1)));
  assert.notEqual(graph.add(x, graph.scalar(1)), graph.add(x, graph.scalar(2)));
});

test("16-bit floats round as NumPy and PyTorch do", () => {
  const values = Float32Array.of(1, -0.1, 65504, 65520, 6e-8, 3e-5, 1.00048828125, 1.01171875);
  assert.deepEqual([...toHalf(values, "float16")], [0x3c00, 0xae66, 0x7bff, 0x7c00, 0x1, 0x1f7, 0x3c00, 0x3c0c]);
  assert.deepEqual([...toHalf(values, "bfloat16")], [0x3f80, 0xbdcd, 0x4780, 0x4780, 0x3381, 0x37fc, 0x3f80, 0x3f82]);
  const finite = Uint16Array.from({ length: 0x7c00 }, (_, bits) => bits);
  for (const type of ["float16", "bfloat16"]) assert.deepEqual(toHalf(fromHalf(finite, type), type), finite);
});
