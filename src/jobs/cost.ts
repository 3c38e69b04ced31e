import { type EnginePlan, planDownload, planEngine } from "../engine/device/estimate.js";
import type { Program } from "../engine/programs/program.js";
import type { RunOptions } from "../options.js";
import { counted, formatBytes, formatDuration } from "../present/format.js";
import { RECORD_FORMAT } from "../record/common.js";
import type { Plan, PlanStep } from "../record/plan.js";

const SAMPLE_TEXTS = 400;
const LARGE_DOWNLOAD_BYTES = 1e9;
const LONG_SECONDS = 300;
/** Cautious, and good enough to tell a long run from a short one without loading the tokenizer. */
const BYTES_PER_TOKEN = 2;

/** A program, and the way to count the tokens of its texts. */
interface Reader {
  program: Program;
  openEncoder(): Promise<(texts: readonly string[]) => Promise<{ ids: number[][] }>>;
}

type CostOptions = RunOptions & { within?: number };

/** The answer to a dry run that would read `texts`. `size` says in words how many there are. */
export async function planOf(reader: Reader, texts: string[], size: string, options: CostOptions): Promise<Plan> {
  const { step, tokens } = await estimateCost(reader, texts, await planEngine(reader.program, options));
  const savings = options.within ? "--within and cached scores make" : "Cached scores make";
  return {
    format: RECORD_FORMAT,
    kind: "plan",
    summary: `${size}, about ${counted(Number(tokens.toPrecision(2)), "token")}. ${savings} it less.`,
    steps: [step],
    warnings: options.queue ? ["These figures are for this machine, not for the queue's workers."] : [],
  };
}

/** What reading `texts` would take on this machine. */
async function estimateCost(reader: Reader, texts: string[], engine: EnginePlan) {
  const every = Math.ceil(texts.length / SAMPLE_TEXTS);
  const sample = texts.filter((_, index) => index % every === 0);
  const { ids } = await (await reader.openEncoder())(sample);
  const tokens = Math.round((ids.flat().length * bytesOf(texts)) / bytesOf(sample));
  const step: PlanStep = {
    label: reader.program.model.source.name,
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
export function costAnnouncer<Unit extends { bytes: number }>(
  reader: Reader,
  textsOf: (units: readonly Unit[]) => string[],
  options: CostOptions,
  shortcuts: string,
) {
  // A queue's workers are other machines.
  let settled = options.queue !== undefined || !options.onProgress;
  // The run itself will say which device it chose.
  const quiet = { ...options, onProgress: undefined };

  async function announce(units: readonly Unit[], isLarge: (engine: EnginePlan) => boolean): Promise<void> {
    if (settled) return;
    const engine = await planEngine(reader.program, quiet);
    settled = isLarge(engine);
    if (!settled) return;
    const { downloadBytes, memoryBytes, seconds } = (await estimateCost(reader, textsOf(units), engine)).step;
    const needs = [
      downloadBytes > 0 && `a download of ${formatBytes(downloadBytes)}`,
      `${formatBytes(memoryBytes!)} of memory`,
      seconds !== null && `${options.within ? "up to" : "roughly"} ${formatDuration(seconds)} of scoring`,
    ];
    const advice = options.within ? "" : ` ${shortcuts} would shorten it.`;
    const message = `This run takes ${needs.filter(Boolean).join(", ")}.${(seconds ?? 0) > LONG_SECONDS ? advice : ""}`;
    options.onProgress?.({ type: "notice", message });
  }

  const isLong = (units: readonly Unit[], { tokensPerSecond }: EnginePlan) =>
    units.reduce((sum, unit) => sum + unit.bytes, 0) / BYTES_PER_TOKEN / (tokensPerSecond ?? Infinity) > LONG_SECONDS;
  return {
    async beforeDownload(units: readonly Unit[]) {
      // A whole plan times the processor, which a cached run should not wait for.
      if (settled || (await planDownload(reader.program, quiet)) === 0) return;
      await announce(units, (engine) => isLong(units, engine) || engine.downloadBytes > LARGE_DOWNLOAD_BYTES);
    },
    beforeScoring: (units: readonly Unit[]) => announce(units, (engine) => isLong(units, engine)),
  };
}

const bytesOf = (texts: string[]) => texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
