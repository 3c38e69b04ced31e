import { z } from "zod";

/** A model pinned to its contents: a hub commit or, for a folder, a hash of its files. */
export const modelSourceSchema = z.object({ name: z.string(), revision: z.string() });
export type ModelSource = z.infer<typeof modelSourceSchema>;

export const DEVICES = ["cpu", "cuda"] as const;
export type Device = (typeof DEVICES)[number];

export const PRECISIONS = ["int8", "mixed", "float16", "bfloat16", "float32"] as const;
export type Precision = (typeof PRECISIONS)[number];

/** What a worker needs in order to run a model exactly as the coordinator planned it. */
export const engineSetupSchema = z.object({
  model: modelSourceSchema,
  device: z.enum(DEVICES),
  precision: z.enum(PRECISIONS),
});
export type EngineSetup = z.infer<typeof engineSetupSchema>;

/** One worker thread's share of the machine. */
export interface WorkerSlot {
  threads: number;
  /** The index of its GPU, where the device is one. */
  gpu: number;
  memoryBytes: number;
  /** The model does not fit that memory, and runs in stages. */
  staged: boolean;
}
