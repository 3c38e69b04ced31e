import type { RunOptions } from "../../options.js";
import type { WorkerSlot } from "../../record/engine.js";
import type { Graph } from "../graph/graph.js";
import type { Program } from "../programs/program.js";
import { dotProducts } from "../runtime/products.js";
import { buildStages, heldBytes, tensorsNeeded, weightBytes } from "../runtime/stages.js";
import { deviceFor, precisionsToTry } from "./precision.js";
import { planWorkers, stagesWithin, usableCores, workingBytes } from "./resources.js";

/** Plans assume that the fastest precision passes its check. */
async function likelyStages(program: Program, options: RunOptions) {
  const device = await deviceFor(options);
  return buildStages(program, { device, precision: precisionsToTry(program, device, options.precision)[0]! });
}

/** How many bytes of weights are still to be downloaded. */
export async function planDownload(program: Program, options: RunOptions): Promise<number> {
  return program.model.checkpoint.missingBytes(tensorsNeeded(await likelyStages(program, options)));
}

/** What running a program would take, from its configuration and a moment's timing of the processor. */
export async function planEngine(program: Program, options: RunOptions) {
  const stages = await likelyStages(program, options);
  const { graph } = stages[0]!;
  const slots = await planWorkers(program, graph.target);
  const held = ({ staged, memoryBytes }: WorkerSlot) =>
    Math.max(
      ...(staged ? stagesWithin(program, graph.target, memoryBytes) : stages).map((stage) => heldBytes(stage.graph)),
    );
  return {
    downloadBytes: await program.model.checkpoint.missingBytes(tensorsNeeded(stages)),
    memoryBytes: slots.reduce((sum, slot) => sum + Math.min(held(slot) + workingBytes(program), slot.memoryBytes), 0),
    tokensPerSecond: graph.target.device === "cpu" ? await estimateRate(graph, program) : null,
  };
}

/** From here on, a user wants to hear of a run's time beforehand. */
export const LONG_SECONDS = 300;
/** Multiplications a second, on a processor far slower than any in use. */
const SLOWEST_RATE = 5e9;

/** Whether `tokens` would take long. It spares a short run the timing of the processor. */
export async function takesLong(program: Program, tokens: number, options: RunOptions): Promise<boolean> {
  const { graph } = (await likelyStages(program, options))[0]!;
  if (graph.target.device !== "cpu" || (tokens * weightsMet(graph, program)) / SLOWEST_RATE < LONG_SECONDS)
    return false;
  return tokens / (await estimateRate(graph, program)) > LONG_SECONDS;
}

const weightsMet = (graph: Graph, { weightsPerToken }: Program) =>
  weightsPerToken ?? weightBytes(graph) / (graph.quantised ? 1 : 4) - graph.idleWeights;

/** Multiplications, for setting programs against each other. */
export const workPerToken = (program: Program): number =>
  weightsMet(buildStages(program, { device: "cpu", precision: "float32" })[0]!.graph, program);

/** The share of a run that goes to products, and how int8's rate compares with float32's on a processor without VNNI. */
const PRODUCT_SHARE = 0.8;
const INT8_GAIN = 2;

async function estimateRate(graph: Graph, program: Program): Promise<number> {
  const side = 512;
  const square = new Float32Array(side * side).fill(1);
  let seconds = Infinity;
  for (let round = 0; round < 5; round++) {
    const start = performance.now();
    await dotProducts(square, square, side);
    seconds = Math.min(seconds, (performance.now() - start) / 1000);
  }
  const gain = graph.target.precision === "int8" ? INT8_GAIN : 1;
  return (PRODUCT_SHARE * gain * usableCores() * side ** 3) / seconds / weightsMet(graph, program);
}
