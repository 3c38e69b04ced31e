import { readFileSync } from "node:fs";
import { availableParallelism, freemem } from "node:os";
import { LingrankError } from "../errors.js";

export const GIB = 2 ** 30;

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

export function usableMemory(): number {
  const asked = (setting("LINGRANK_MEMORY") ?? Infinity) * GIB;
  return Math.min(asked, freemem() + process.memoryUsage.rss(), process.constrainedMemory() || Infinity);
}
