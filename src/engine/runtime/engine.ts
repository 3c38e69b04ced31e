import { LingrankError } from "../../errors.js";
import type { Control } from "../../options.js";
import type { WorkerSlot } from "../../record/engine.js";
import { sum } from "../../stats/descriptive.js";
import { stagesWithin } from "../device/resources.js";
import type { Target, TensorData } from "../graph/graph.js";
import type { Tensors } from "../graph/matrix.js";
import type { Program } from "../programs/program.js";
import { type Batch, planAfterPrefix, planBatches, sharedTokens } from "./batch.js";
import { type FloatArray, leavesAttentionToCpu, openSession, type Session, type Wiring } from "./session.js";
import { type Stage, tensorsNeeded, weightBytes } from "./stages.js";
import { convertWeights, placeParts, weightsFolder } from "./weights.js";

export interface Engine {
  /** The program's output for each token sequence. None may be empty. */
  run(sequences: number[][]): Promise<Float32Array[]>;
  release(): Promise<void>;
}

/** Enough rows for efficient products, and few enough for the activations to stay in the processor's cache. */
export const CPU_BATCH_TOKENS = 512;
/** Each expert gets only its share of a batch. Past this many tokens, their copies no longer repay the memory. */
const MAX_SPARSE_BATCH_TOKENS = 2048;
const MAX_GPU_BATCH_TOKENS = 32_768;
const GPU_BYTES_PER_ACTIVATION = 128;
/**
 * CUDA's fused attention takes a bias only for such spans. A CPU pools four tokens at a time, so with such spans a
 * text's numbers do not depend on its batch, even in the last bit.
 */
const SPAN_MULTIPLE = { cuda: 8, cpu: 4 };

export class OverflowError extends LingrankError {
  constructor({ model }: Program, { precision }: Target) {
    const advice = precision === "float32" ? "Its weights may be damaged." : "Choose a wider --precision.";
    super("device", `${model.source.name} gave values that are not finite in ${precision}. ${advice}`);
  }
}

/** Downloads and converts what is missing, and loads the model. One that does not fit the slot runs in stages. */
export async function loadEngine(
  program: Program,
  target: Target,
  slot: WorkerSlot,
  control: Control = {},
): Promise<Engine> {
  const { checkpoint, width } = program.model;
  const stages = stagesWithin(program, target, slot.memoryBytes);
  const tensors = await checkpoint.open(tensorsNeeded(stages), control);
  const folder = weightsFolder(program.model);
  const conversions = stages.flatMap(({ graph }) => graph.conversions);
  await convertWeights(folder, conversions, tensors, control);
  if (stages.some(({ graph }) => leavesAttentionToCpu(graph))) {
    control.onProgress?.({ type: "warning", message: "In float32, a decoder's attention runs on the CPU." });
  }

  const open = (stage: Stage) =>
    openSession(
      stage.graph,
      { ...stageWiring(stage), weights: { folder, parts: stage.graph.conversions.flatMap(placeParts) } },
      slot,
    );
  const resident = stages.length === 1 ? await open(stages[0]!) : undefined;
  const borrow = resident ? async () => ({ ...resident, release: async () => {} }) : open;

  const cuda = target.device === "cuda";
  const spare = slot.memoryBytes - Math.max(...stages.map(({ graph }) => weightBytes(graph)));
  const sparsity = Math.max(...stages.map(({ graph }) => graph.sparsity));
  let budget = cuda
    ? Math.min(MAX_GPU_BATCH_TOKENS, spare / (width * GPU_BYTES_PER_ACTIVATION))
    : Math.max(CPU_BATCH_TOKENS * slot.threads, Math.min(MAX_SPARSE_BATCH_TOKENS, CPU_BATCH_TOKENS * sparsity));
  budget = Math.max(budget, CPU_BATCH_TOKENS);

  async function run(sequences: number[][]): Promise<Float32Array[]> {
    const shared = sharedTokens(program, sequences);
    const batches =
      shared > 0 && stages[0]!.graph.cachesKv
        ? planAfterPrefix(sequences, shared)
        : planBatches(sequences, budget, SPAN_MULTIPLE[target.device], shared);
    try {
      return await runStages(stages, batches, tensors, borrow, control);
    } catch (cause) {
      if (!/failed to allocate|out of memory|ALLOC_FAILED|bad_alloc/i.test(String(cause))) throw cause;
      if (batches.length >= sequences.length) {
        throw new LingrankError("device", `The ${target.device} device has too little memory for one text.`, { cause });
      }
      budget = Math.min(budget, Math.max(...batches.map(({ tokens }) => tokens))) / 2;
      return run(sequences);
    }
  }

  return {
    async run(sequences) {
      const rows = await run(sequences);
      if (!rows.every(allFinite)) throw new OverflowError(program, target);
      return rows;
    },
    release: async () => resident?.release(),
  };
}

function allFinite(row: Float32Array): boolean {
  return Number.isFinite(sum(row));
}

export function stageWiring({ graph, inputs, outputs }: Stage): Wiring {
  const carried = Object.values(inputs).map((input) => ({ ...input, rank: 2 }));
  return {
    inputs: [...graph.feeds, ...carried],
    outputs: [...new Set(Object.values(outputs)), ...graph.kvCache.values()],
  };
}

/** Takes all batches through one stage before opening the next. Returns the outputs in the caller's order. */
export async function runStages(
  stages: Stage[],
  batches: Batch[],
  tensors: Tensors,
  open: (stage: Stage) => Promise<Session>,
  control: Control,
): Promise<Float32Array[]> {
  const carried = batches.map(() => new Map<string, FloatArray>());
  for (const stage of stages) {
    const session = await open(stage);
    let kvCache: [string, TensorData][] = [];
    try {
      for (const [index, batch] of batches.entries()) {
        control.signal?.throwIfAborted();
        const state = carried[index]!;
        const results = await session.run(
          new Map<string, TensorData>([
            ...stage.graph.feeds.map((feed) => [feed.name, feed.make(batch, tensors)] as const),
            ...Object.entries(stage.inputs).map(([key, { name }]) => [name, state.get(key)!] as const),
            ...(batch.past ? kvCache : []),
          ]),
        );
        if (batch.shared) kvCache = [...stage.graph.kvCache].map(([feed, { name }]) => [feed, results[name]!]);
        carried[index] = new Map(Object.entries(stage.outputs).map(([key, { name }]) => [key, results[name]!]));
      }
    } finally {
      await session.release();
    }
  }

  const rows: Float32Array[] = [];
  batches.forEach(({ origins }, index) => {
    const { data } = carried[index]!.get("output")!;
    const length = data.length / origins.length;
    origins.forEach((origin, row) => {
      rows[origin] = data.subarray(row * length, (row + 1) * length);
    });
  });
  return rows;
}
