import type { Control } from "../control.js";
import type { Batch } from "./batch.js";
import type { Input } from "./graph.js";
import type { Tensors } from "./matrix.js";
import type { FloatArray, Session, Wiring } from "./session.js";
import type { Stage } from "./stages.js";

export function stageWiring({ graph, inputs, outputs }: Stage): Wiring {
  const carried = Object.values(inputs).map((input) => ({ ...input, rank: 2 }));
  return {
    inputs: [...graph.feeds, ...carried],
    outputs: [...new Set(Object.values(outputs)), ...graph.memories.values()],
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
    let remembered: [string, Input][] = [];
    try {
      for (const [index, batch] of batches.entries()) {
        control.signal?.throwIfAborted();
        const state = carried[index]!;
        const results = await session.run(
          new Map<string, Input>([
            ...stage.graph.feeds.map((feed) => [feed.name, feed.make(batch, tensors)] as const),
            ...Object.entries(stage.inputs).map(([key, { name }]) => [name, state.get(key)!] as const),
            ...(batch.past ? remembered : []),
          ]),
        );
        if (batch.shared) remembered = [...stage.graph.memories].map(([feed, { name }]) => [feed, results[name]!]);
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
