// Where one session's time goes, by operator: profile.js MODEL [--device cuda] [--precision int8] [--layers 5,25]

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { InferenceSession } from "onnxruntime-node";
import { planWorkers } from "../dist/engine/device/resources.js";
import { openModel } from "../dist/engine/model/model.js";
import { loadTokenizer } from "../dist/engine/model/tokenizer.js";
import { hiddenStatesProgram } from "../dist/engine/programs/hidden-states.js";
import { loadEngine } from "../dist/engine/runtime/engine.js";
import { openEmbedder } from "../dist/metrics/embedding/handler.js";
import { scratch } from "../test/support/scratch.js";
import { newsCorpus } from "./inputs.js";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    device: { type: "string", default: "cpu" },
    precision: { type: "string", default: "int8" },
    layers: { type: "string", default: "5,10,15,20,25" },
    texts: { type: "string", default: "100" },
  },
});

const model = await openModel(positionals[0]);
const program =
  model.kind === "decoder"
    ? hiddenStatesProgram(model, flags.layers.split(",").map(Number))
    : (await openEmbedder({ model: model.source }, {})).program;
const corpus = newsCorpus({ languages: ["deu"], texts: Number(flags.texts) }, 700);
const texts = readFileSync(join(corpus, "deu.txt"), "utf8").trimEnd().split("\n");
const { ids } = await (await loadTokenizer(model.repository)).encode(texts, { maxTokens: model.maxTokens });
const [slot] = await planWorkers(program, flags);
// Calibration opens sessions of its own, which are not to be traced.
await (await loadEngine(program, flags, slot)).release();

const traces = scratch();
const { create } = InferenceSession;
const sessions = [];
InferenceSession.create = async (graph, options) => {
  const session = await create.call(InferenceSession, graph, {
    ...options,
    enableProfiling: true,
    profileFilePrefix: join(traces, `trace-${sessions.length}`),
  });
  sessions.push(session);
  return session;
};

const engine = await loadEngine(program, flags, slot);
await engine.run(ids);
const started = performance.now();
await engine.run(ids);
const milliseconds = performance.now() - started;
for (const session of sessions) session.endProfiling();
await engine.release();

const timed = readdirSync(traces).flatMap((trace) => {
  const events = JSON.parse(readFileSync(join(traces, trace), "utf8"));
  const runs = events.filter(({ name }) => name === "model_run");
  return events.filter(({ cat, ts }) => cat === "Node" && ts >= runs[runs.length / 2].ts);
});
const byOperator = new Map();
let operations = 0;
for (const { args, dur } of timed) {
  byOperator.set(args.op_name, (byOperator.get(args.op_name) ?? 0) + dur / 1000);
  if (args.op_name !== "MatMulIntegerToFloat") continue;
  const [[tokens, inputs], [, outputs]] = [args.input_type_shape[0].uint8, args.output_type_shape[0].float];
  operations += 2 * tokens * inputs * outputs;
}

console.log(`${ids.flat().length} tokens in ${milliseconds.toFixed(0)} ms, on one worker.`);
for (const [name, time] of [...byOperator].sort((a, b) => b[1] - a[1])) {
  console.log(`${((100 * time) / milliseconds).toFixed(1).padStart(5)}%  ${name}`);
}
if (operations) {
  const rate = (time) => `${(operations / time / 1e6).toFixed(0)} GOP/s`;
  console.log(
    `int8 products: ${rate(byOperator.get("MatMulIntegerToFloat"))} by themselves, ${rate(milliseconds)} over the run.`,
  );
}
