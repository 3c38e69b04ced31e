import { readFileSync } from "node:fs";
import { availableParallelism, freemem, totalmem } from "node:os";
import { LingrankError } from "../../errors.js";
import type { WorkerSlot } from "../../record/engine.js";
import type { Target } from "../graph/graph.js";
import type { Program } from "../programs/program.js";
import { configureCuda } from "../runtime/session.js";
import { buildStages, heldBytes, type Stage, weightBytes } from "../runtime/stages.js";
import { listGpus } from "./gpu.js";

const GIB = 2 ** 30;

function setting(name: string): number | undefined {
  const text = process.env[name];
  if (!text) return undefined;
  if (Number(text) > 0) return Number(text);
  throw new LingrankError("bad-option", `${name} must be a positive number, not "${text}".`);
}

/** Node 20 sees the host's cores, whatever share of them a container is allowed. */
function containerCores(): number {
  try {
    const [quota, period] = readFileSync("/sys/fs/cgroup/cpu.max", "utf8").split(" ").map(Number);
    return quota! / period! || Infinity;
  } catch {
    return Infinity;
  }
}

export function usableCores(): number {
  return Math.ceil(setting("LINGRANK_THREADS") ?? Math.min(availableParallelism(), containerCores()));
}

/** macOS counts only untouched pages as free, often under 200 MB. It gives up its caches, and compresses the rest, on demand. */
const MACOS_SHARE = 2 / 3;

function usableMemory(): number {
  const asked = setting("LINGRANK_MEMORY");
  const free = Math.max(
    freemem() + process.memoryUsage.rss(),
    process.platform === "darwin" ? MACOS_SHARE * totalmem() : 0,
  );
  return Math.min(asked ? asked * GIB : free, totalmem(), process.constrainedMemory() || Infinity);
}

/** What a worker needs beside its weights: the runtime, a tokenizer, activations and a matrix being converted. */
export function workingBytes({ model }: Program): number {
  return GIB / 4 + model.width * 2 ** 18;
}

/** The most that one stage may hold. The rest of a worker's memory is for the states that pass between stages. */
const stageBytes = (program: Program, memoryBytes: number) => 0.8 * (memoryBytes - workingBytes(program));

/** Larger stages would be loaded just as often, and would push the weights' files out of the system's cache. */
const MAX_CPU_STAGE_BYTES = 4 * GIB;

/** The program as one stage if that fits in a worker's memory, and else as several. */
export function stagesWithin(program: Program, target: Target, memoryBytes: number): Stage[] {
  const limit = stageBytes(program, memoryBytes);
  const stages = buildStages(program, target, limit);
  const isSettled = stages.length === 1 || target.device !== "cpu" || limit <= MAX_CPU_STAGE_BYTES;
  return isSettled ? stages : buildStages(program, target, MAX_CPU_STAGE_BYTES);
}

/** Past this size, the cores' copies of the weights cost more in memory and loading than they gain. */
const MAX_COPIED_BYTES = 1.5 * GIB;
const MAX_CPU_SESSIONS = 16;
/** While one worker tokenises or does statistics, another keeps the GPU busy. */
const MAX_SESSIONS_PER_GPU = 3;

/** Shares out the machine among workers. A session on each core is faster and steadier than one on all of them. */
export async function planWorkers(program: Program, target: Target): Promise<WorkerSlot[]> {
  const { graph } = buildStages(program, target)[0]!;
  const cores = usableCores();
  const copies = (memory: number, most: number) =>
    Math.max(1, Math.floor(Math.min(most, (0.7 * memory) / (heldBytes(graph) + workingBytes(program)))));

  const slot = (threads: number, gpu: number, memoryBytes: number): WorkerSlot => ({
    threads,
    gpu,
    memoryBytes,
    staged: heldBytes(graph) > stageBytes(program, memoryBytes),
  });
  if (target.device === "cuda") {
    configureCuda();
    const gpus = await listGpus();
    return gpus.flatMap(({ freeBytes }, gpu) => {
      // Such a GPU may well share the host's memory. Batches shrink if it has less.
      if (freeBytes === null) return slot(1, gpu, usableMemory() / gpus.length);
      const sessions = copies(freeBytes, Math.min(MAX_SESSIONS_PER_GPU, cores / gpus.length));
      return Array.from({ length: sessions }, () => slot(1, gpu, freeBytes / sessions));
    });
  }
  const memory = usableMemory();
  const sessions = weightBytes(graph) > MAX_COPIED_BYTES ? 1 : copies(memory, Math.min(cores, MAX_CPU_SESSIONS));
  return Array.from({ length: sessions }, (_, index) =>
    slot(Math.floor((cores + index) / sessions), 0, memory / sessions),
  );
}
