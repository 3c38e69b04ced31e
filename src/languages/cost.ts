import { type EnginePlan, planEngine } from "../engine/plan.js";
import type { PlanStep } from "../record/plan.js";
import type { RunOptions } from "../run-options.js";
import { formatBytes, formatDuration } from "../units.js";
import type { Probe } from "./probe.js";
import type { Unit } from "./subjects.js";

const SAMPLE_TEXTS = 400;
const LARGE_DOWNLOAD_BYTES = 1e9;
const LONG_SECONDS = 300;
/** Cautious, and good enough to tell a long run from a short one without loading the tokenizer. */
const BYTES_PER_TOKEN = 2;

/** What computing `units` would take on this machine. */
export async function estimateCost(probe: Probe, units: readonly Unit[], engine: EnginePlan) {
  const texts = textsOf(units);
  const every = Math.ceil(texts.length / SAMPLE_TEXTS);
  const sample = texts.filter((_, index) => index % every === 0);
  const { ids } = await (await probe.openEncoder())(sample);
  const tokens = Math.round((ids.flat().length * bytesOf(texts)) / bytesOf(sample));
  const step: PlanStep = {
    label: probe.model.source.name,
    downloadBytes: engine.downloadBytes,
    memoryBytes: engine.memoryBytes,
    seconds: engine.tokensPerSecond && tokens / engine.tokensPerSecond,
    apiTexts: null,
  };
  return { step, tokens };
}

/**
 * States the cost of a large run, once: before its download or, if there is none, when the cache has said how much
 * is left to compute.
 */
export function costAnnouncer(probe: Probe, options: RunOptions & { within?: number }) {
  // A queue's workers are other machines.
  let settled = options.queue !== undefined || !options.onProgress;

  async function announce(units: readonly Unit[], isLarge: (engine: EnginePlan) => boolean): Promise<void> {
    if (settled) return;
    const engine = await planEngine(probe.program, options);
    settled = isLarge(engine);
    if (!settled) return;
    const { downloadBytes, memoryBytes, seconds } = (await estimateCost(probe, units, engine)).step;
    const needs = [
      downloadBytes > 0 && `a download of ${formatBytes(downloadBytes)}`,
      `${formatBytes(memoryBytes!)} of memory`,
      seconds !== null && `${options.within ? "up to" : "roughly"} ${formatDuration(seconds)} of scoring`,
    ];
    const advice = options.within ? "" : " --within 0.01 or --limit would shorten it.";
    const message = `This run takes ${needs.filter(Boolean).join(", ")}.${(seconds ?? 0) > LONG_SECONDS ? advice : ""}`;
    options.onProgress?.({ type: "notice", message });
  }

  const isLong = (units: readonly Unit[], { tokensPerSecond }: EnginePlan) =>
    units.reduce((sum, unit) => sum + unit.bytes, 0) / BYTES_PER_TOKEN / (tokensPerSecond ?? Infinity) > LONG_SECONDS;
  return {
    beforeDownload: (units: readonly Unit[]) =>
      announce(units, (engine) => engine.downloadBytes > (isLong(units, engine) ? 0 : LARGE_DOWNLOAD_BYTES)),
    beforeScoring: (units: readonly Unit[]) => announce(units, (engine) => isLong(units, engine)),
  };
}

/** All that the model would read, with each shared baseline once. */
function textsOf(units: readonly Unit[]): string[] {
  const baselines = new Map(
    units.flatMap(({ subject, baseline, baselineHash, hash }) =>
      subject.baseline === null ? [] : [[subject.sharesBaseline ? baselineHash : hash, baseline] as const],
    ),
  );
  return [...baselines.values(), ...units.map((unit) => unit.translation)].flat().filter(Boolean);
}

const bytesOf = (texts: string[]) => texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
