// A thread entry like dist/worker.js, whose only handler waits instead of running a model.

import { setTimeout as sleep } from "node:timers/promises";
import { threadId } from "node:worker_threads";
import { z } from "zod";
import { LingrankError } from "../../dist/errors.js";
import { serveThread } from "../../dist/jobs/threads/serve.js";
import { modelSourceSchema } from "../../dist/record/engine.js";

export const ENTRY = new URL(import.meta.url);
const MODEL = { name: "test/wait", revision: "1" };
export const TASK = { model: MODEL, concurrency: 1 };
export const SETUP = { ...TASK, engine: { model: MODEL, device: "cpu", precision: "int8" } };

/** The variable `SAFE_PRECISION` stands for a machine's self-check, and `BROKEN` for a disk that fills up. */
export const timedWait = {
  kind: "wait",
  task: z.object({ model: modelSourceSchema, concurrency: z.int() }),
  work: z.object({
    value: z.number(),
    ms: z.number().optional(),
    fail: z.string().optional(),
    table: z.instanceof(Float32Array).optional(),
  }),
  async prepare({ model }, { precision = "auto" }) {
    return {
      model,
      device: "cpu",
      precision: precision === "auto" ? (process.env.SAFE_PRECISION ?? "int8") : precision,
    };
  },
  planWorkers: async ({ concurrency, staged }) =>
    Array.from({ length: concurrency }, () => ({ threads: 1, gpu: 0, memoryBytes: 0, staged })),
  async load({ model }, { threads }, { onProgress }) {
    if (model.name === "test/absent") throw new LingrankError("not-found", "There is no such model.");
    onProgress({ type: "notice", message: "loaded" });
    return { threads };
  },
  async run({ threads }, { value, ms = 0, fail, table }, { signal }) {
    if (process.env.BROKEN) throw new LingrankError("disk-full", "The disk is full.");
    if (fail === "input") throw new LingrankError("bad-input", `Bad unit ${value}.`);
    if (fail === "bug") throw new RangeError("A bug.");
    if (fail === "exit") process.exit(7);
    await sleep(ms, null, { signal });
    return { twice: Float32Array.of(2 * value), entry: table?.[value], threadId, threads, tokens: 1 };
  },
};

export const HANDLERS = { wait: async () => timedWait };
serveThread(HANDLERS);
