import { z } from "zod";
import { describeLanguage } from "../catalog/describe.js";
import { parseLabel } from "../catalog/label.js";
import { LingrankError } from "../errors.js";
import { quoted } from "../formats/input.js";
import { readSource } from "../formats/translations/source.js";
import { Usage } from "../jobs/usage.js";
import { CONTROL_OPTIONS, type Control, checkOptions, checkValue, countOption, listOption } from "../options.js";
import { counted } from "../present/format.js";
import { languageSchema, recordHeader } from "../record/common.js";
import { type Plan, planOf } from "../record/plan.js";
import type { TranslateRecord } from "../record/translate.js";
import { sum } from "../stats/descriptive.js";
import { SEED, shuffled } from "../stats/random.js";
import { shortHash } from "../store/content-hash.js";
import { localeOf } from "./locale.js";
import { Deliveries, solutionWarnings, type TranslateJob } from "./results.js";
import { type NamedTranslator, openSolution } from "./solutions.js";

export interface TranslateOptions extends Control {
  /** Codes or names. */
  into: readonly string[];
  /** Each is `deepl`, `google`, `openai:<model>` or `<name>=command:<line>`. Any may start with `<name>=`. */
  with: readonly string[];
  /** Default: what the file states, else each solution has to tell. */
  from?: string;
  /** What a table calls `source`, `segment` or `document`. */
  columns?: Readonly<Record<string, string>>;
  /** A fixed random sample of this many segments. A larger one holds the smaller. */
  limit?: number;
  /** For how many seconds a command may write nothing. Default 900. */
  commandTimeout?: number;
  /** `false` sends everything again. */
  cache?: boolean;
}

const OPTIONS = {
  ...CONTROL_OPTIONS,
  into: listOption,
  with: listOption,
  from: z.string(),
  columns: z.record(z.string(), z.string()),
  limit: countOption,
  commandTimeout: z.number().positive().max(1e6),
  cache: z.boolean(),
} satisfies Record<keyof TranslateOptions, z.ZodType>;

/** Sends a file's segments to each solution. One that fails stops early, with its `failure` set, and the others finish. */
export async function translate(path: string, options: TranslateOptions): Promise<TranslateRecord> {
  const usage = new Usage();
  const { job, solutions, warnings } = await usage.loading(() => readJob(path, options));
  const settled = await Promise.allSettled(solutions.map((solution) => runSolution(solution, job, options)));
  options.signal?.throwIfAborted();
  const outcomes = settled.map((outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
  usage.tokens = sum(outcomes.map(({ tokens }) => tokens));

  const { segments, from, into } = job;
  const results = outcomes.map(({ result }) => result);
  const parts = {
    source: shortHash(segments),
    from: from?.id,
    into: into.map(({ id }) => id),
    with: solutions.map(({ translator }) => `${translator.service}@${translator.signature}`),
  };
  return {
    ...recordHeader("translate", parts, usage.timing, [...warnings, ...results.flatMap(solutionWarnings)]),
    source: { name: path, language: from?.id ?? null, segments: segments.length },
    languages: into.map(({ id }) => languageSchema.parse(describeLanguage(id))),
    solutions: results,
    rows: outcomes.flatMap(({ rows }) => rows),
  };
}

/** What `translate` would send to each solution, beyond what the cache has. It sends nothing. */
export async function planTranslate(path: string, options: TranslateOptions): Promise<Plan> {
  const { job, solutions, warnings } = await readJob(path, options);
  const steps = solutions.map(({ translator }) => translator.plan(new Deliveries(job).order, options));
  const size = `${counted(job.segments.length, "segment")}, ${counted(job.into.length, "language")}`;
  return planOf(size, await Promise.all(steps), warnings);
}

async function runSolution({ name, translator }: NamedTranslator, job: TranslateJob, options: TranslateOptions) {
  const [deliveries, usage] = [new Deliveries(job), new Usage()];
  // All that was paid for is at hand before anything can fail.
  await translator.plan(deliveries.order, options);
  const cached = deliveries.resultOf(name).rows.length;
  let failure: string | null = null;
  try {
    await translator.translate(deliveries.order, options, usage);
  } catch (error) {
    if (!(error instanceof LingrankError)) throw error;
    failure = error.message;
    options.onProgress?.({ type: "notice", message: `${name} has stopped early.` });
  }
  const { rows, totals } = deliveries.resultOf(name);
  return {
    rows,
    tokens: usage.tokens,
    result: { solution: name, service: translator.service, cached, ...totals, failure },
  };
}

/** Everything that can be wrong with the input shows here, before anything is sent. */
async function readJob(path: string, options: TranslateOptions) {
  checkValue("source", z.string(), path);
  checkOptions(OPTIONS, options);
  for (const needed of ["into", "with"] as const) checkValue(needed, listOption, options[needed]);
  const { columns, limit, commandTimeout = 900, signal } = options;
  const into = options.into.map((id) => localeOf(id, "--into"));
  const solutions = options.with.map((entry) => openSolution(entry, commandTimeout));
  refuseRepeats(
    "--into",
    into.map(({ name }) => name),
  );
  refuseRepeats(
    "--with",
    solutions.map(({ name }) => name),
  );
  refuseRepeats(
    "--with",
    solutions.map(({ translator: { service } }) => service).filter((name) => name !== "command"),
  );

  const { segments: all, language, warnings } = await readSource(path, { columns, signal });
  const stated = options.from ?? (language && parseLabel(language) ? language : null);
  const from = stated === null ? null : localeOf(stated, "--from");
  const same = into.find(({ name }) => name === from?.name);
  if (same)
    throw new LingrankError(
      "bad-option",
      `The source is in ${same.name} already. Take it out of --into, or correct it with --from.`,
    );
  if (!from)
    warnings.push(
      `${path} does not state its language, so the solutions have to tell it from each text. --from names it.`,
    );
  const sample = new Set(shuffled(all, SEED).slice(0, limit));
  return { job: { segments: all.filter((segment) => sample.has(segment)), from, into }, solutions, warnings };
}

function refuseRepeats(option: string, names: string[]): void {
  const repeat = names.find((name, at) => names.indexOf(name) !== at);
  if (repeat) throw new LingrankError("bad-option", `${option} names ${quoted(repeat)} twice.`);
}
