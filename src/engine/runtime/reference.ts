import type { Control } from "../../options.js";
import type { Precision } from "../../record/engine.js";
import { usableCores } from "../device/resources.js";
import type { Graph } from "../graph/graph.js";
import type { Tensors } from "../graph/matrix.js";
import type { Program } from "../programs/program.js";
import { planBatches, sharedTokens } from "./batch.js";
import { CPU_BATCH_TOKENS, runStages, stageWiring } from "./engine.js";
import { openSession, type Session, type Wiring } from "./session.js";
import { buildStages, type Stage, tensorsNeeded } from "./stages.js";

/**
 * Runs a few sequences in float32 on the CPU. Weights go straight from the checkpoint into one step at a time,
 * so this needs no disk and little memory, however large the model. `precision` is for a program whose own
 * `quantisedLinear` stays in float32.
 */
export async function runReference(
  program: Program,
  sequences: number[][],
  control: Control,
  precision: Precision = "float32",
): Promise<Float32Array[]> {
  const stages = buildStages(program, { device: "cpu", precision }, 0);
  const tensors = await program.model.checkpoint.open(tensorsNeeded(stages), control);
  const report = (done: number) =>
    control.onProgress?.({ type: "progress", phase: "check", label: "float32", done, total: stages.length });

  async function open(stage: Stage): Promise<Session> {
    report(stages.indexOf(stage));
    return openWithWeights(stage.graph, stageWiring(stage), tensors, usableCores());
  }

  const batches = planBatches(sequences, CPU_BATCH_TOKENS, 1, sharedTokens(program, sequences));
  const rows = await runStages(stages, batches, tensors, open, control);
  report(stages.length);
  return rows;
}

/** A float32 session on the CPU whose weights come straight from the checkpoint. */
export async function openWithWeights(
  graph: Graph,
  { inputs, outputs }: Wiring,
  tensors: Tensors,
  threads: number,
): Promise<Session> {
  const ports = graph.conversions.flatMap(({ parts }) => parts.map((part) => ({ ...part, rank: part.dims.length })));
  const session = await openSession(graph, { inputs: [...inputs, ...ports], outputs }, { threads, gpu: 0 });
  const values = graph.conversions.flatMap(({ convert }) => convert(tensors) as Float32Array[]);
  const weights = ports.map(({ name, dims }, index) => [name, { data: values[index]!, dims }] as const);
  return { ...session, run: (feeds) => session.run(new Map([...feeds, ...weights])) };
}
