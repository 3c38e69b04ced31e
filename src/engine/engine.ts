import type { Control } from "../control.js";
import { LingrankError } from "../errors.js";
import type { Seat } from "../record/engine.js";
import { sum } from "../stats/descriptive.js";
import { weightsFolder } from "../store/folders.js";
import { planBatches } from "./batch.js";
import type { Target } from "./graph.js";
import { planAfterPrefix, sharedTokens } from "./prefix.js";
import type { Program } from "./program.js";
import { runStages, stageWiring } from "./run.js";
import { workingBytes } from "./seats.js";
import { leavesAttentionToCpu, openSession } from "./session.js";
import { buildStages, type Stage, tensorsNeeded, weightBytes } from "./stages.js";
import { convertWeights, placeParts } from "./weights.js";

export interface Engine {
  /** The program's output for each token sequence. None may be empty. */
  run(sequences: number[][]): Promise<Float32Array[]>;
  release(): Promise<void>;
}

/** Enough rows for efficient products, and few enough for the activations to stay in the processor's cache. */
export const CPU_BATCH_TOKENS = 512;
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

/** Downloads and converts what is missing, and loads the model. One that does not fit the seat runs in stages. */
export async function loadEngine(program: Program, target: Target, seat: Seat, control: Control = {}): Promise<Engine> {
  const { source, checkpoint, width } = program.model;
  const stages = buildStages(program, target, 0.8 * (seat.memoryBytes - workingBytes(program)));
  const tensors = await checkpoint.open(tensorsNeeded(stages), control);
  const folder = weightsFolder(source);
  await convertWeights(
    folder,
    stages.flatMap(({ graph }) => graph.conversions),
    tensors,
    control,
  );
  if (stages.some(({ graph }) => leavesAttentionToCpu(graph))) {
    control.onProgress?.({ type: "warning", message: "In float32, a decoder's attention runs on the CPU." });
  }

  const open = (stage: Stage) =>
    openSession(
      stage.graph,
      { ...stageWiring(stage), weights: { folder, parts: stage.graph.conversions.flatMap(placeParts) } },
      seat,
    );
  const resident = stages.length === 1 ? await open(stages[0]!) : undefined;
  const borrow = resident ? async () => ({ ...resident, release: async () => {} }) : open;

  const cuda = target.device === "cuda";
  const spare = seat.memoryBytes - Math.max(...stages.map(({ graph }) => weightBytes(graph)));
  let budget = cuda
    ? Math.min(MAX_GPU_BATCH_TOKENS, spare / (width * GPU_BYTES_PER_ACTIVATION))
    : CPU_BATCH_TOKENS * seat.threads;
  budget = Math.max(budget, CPU_BATCH_TOKENS);

  async function run(sequences: number[][]): Promise<Float32Array[]> {
    const shared = sharedTokens(program, sequences);
    const batches =
      shared > 0 && stages[0]!.graph.remembers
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
