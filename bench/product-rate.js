// The machine's ceiling for the engine: onnxruntime's int8 product and nothing else, on every core at once.

import { once } from "node:events";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { usableCores } from "../dist/engine/device/resources.js";
import { Graph } from "../dist/engine/graph/graph.js";
import { openSession } from "../dist/engine/runtime/session.js";
import { median, sum } from "../dist/stats/descriptive.js";
import { turnOffTelemetry } from "../dist/telemetry.js";

const [TOKENS, INPUTS, OUTPUTS] = [512, 2048, 2048];
const PRODUCTS = 100;

/** Operations a second, counting a multiplication and an addition as two. */
export async function productRate() {
  turnOffTelemetry();
  const cores = Array.from({ length: usableCores() }, () => once(new Worker(new URL(import.meta.url)), "message"));
  return sum((await Promise.all(cores)).flat());
}

async function rateOfThisCore() {
  const graph = new Graph({ device: "cpu", precision: "int8" });
  const constant = (name, type, dims) => {
    graph.constants.push({ name, type, dims, data: new Uint8Array(dims[0] * dims[1]).map((_, at) => at % 61) });
    return { name, type };
  };
  const [x, weights] = [constant("x", "uint8", [TOKENS, INPUTS]), constant("weights", "int8", [INPUTS, OUTPUTS])];
  const inputs = [x, weights, graph.scalar(1), graph.scalar(1), graph.scalar(128, "uint8")];
  const firstRow = graph.gather(
    graph.op("ms.MatMulIntegerToFloat", inputs, {}, "float32"),
    graph.constant("int32", [0]),
  );
  const session = await openSession(graph, { inputs: [], outputs: [firstRow] }, { threads: 1, gpu: 0 });
  const seconds = [];
  while (seconds.length < PRODUCTS) {
    const started = performance.now();
    await session.run(new Map());
    seconds.push((performance.now() - started) / 1000);
  }
  await session.release();
  return (2 * TOKENS * INPUTS * OUTPUTS) / median(seconds);
}

if (!isMainThread) parentPort.postMessage(await rateOfThisCore());
