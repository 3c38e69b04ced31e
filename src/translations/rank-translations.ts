import { setImmediate as nextTurn } from "node:timers/promises";
import { requireLanguages } from "../catalog/find.js";
import { LingrankError } from "../errors.js";
import { loadMetric } from "../metrics/registry.js";
import { RESOURCE_LEVELS, type ResourceLevel } from "../record/common.js";
import type { Plan } from "../record/plan.js";
import type { ThresholdsRecord } from "../record/thresholds.js";
import { type GatedLanguage, OUTCOMES, type TranslationsRecord } from "../record/translations.js";
import { shortHash } from "../store/content-hash.js";
import {
  choosePairs,
  describePair,
  describeWithKind,
  type GatePair,
  type PairOptions,
  readMinimums,
  withMinimum,
} from "./gate/pairs.js";
import { clearance, gateLanguages, notRun, outcomeOf } from "./gate/verdict.js";
import { readRatingMatrices } from "./human/ratings.js";
import { checkSolutionNames, type TranslationInput } from "./input/read.js";
import { lacking } from "./input/scored-input.js";
import { overallOrder } from "./ranking/overall.js";
import { languageResult } from "./result/language.js";
import { summariseGate } from "./result/summary.js";
import { tooSmall, translationWarnings } from "./result/warnings.js";

export interface TranslationsOptions extends PairOptions {
  /** What `calibrate` returned, or a file or folder of it. Its minimums replace the built-in ones of the same pairs. */
  thresholds?: string | ThresholdsRecord;
  /** Files of human ratings, or filled review sheets. */
  human?: readonly string[];
  /** Rank only these solutions. The whole field still decides the gate. */
  show?: readonly string[];
  /** Order the solutions by this metric alone, in the languages that qualify. */
  rankWith?: string;
  /** By language, a resource level in place of the one that follows from published corpus sizes. */
  resources?: Readonly<Record<string, ResourceLevel>>;
}

/** A result always says whether these two ran. */
const STANDARD_PAIRS = ["quality", "similarity"];

/** Everything that can be refused is refused here, before any model is loaded. */
async function prepare(input: string, options: TranslationsOptions) {
  const calibrated = await readMinimums(options.thresholds);
  const rankWith = options.rankWith === undefined ? undefined : describeWithKind(options.rankWith, calibrated, options);
  const { scored, computes, ...chosen } = await choosePairs(input, options, calibrated, rankWith && [rankWith.id]);
  const { grids } = scored.input;
  checkSolutionNames(grids, options.show);
  if (rankWith && !scored.input.importedAs.has(rankWith.id)) await loadMetric(rankWith);

  const isComputed = (id: string) => computes && lacking(grids, id).length > 0;
  const pairs = chosen.pairs.map((pair) => withMinimum(pair, calibrated, isComputed));
  const idle = STANDARD_PAIRS.filter((name) => !pairs.some((pair) => pair.name === name)).map((name) =>
    withMinimum(describePair(name, calibrated), calibrated, () => false),
  );
  const specs = computes ? pairs.flatMap(({ metrics }) => metrics) : [];
  const resources = resourceOverrides(options.resources ?? {}, scored.input);
  const human = await readRatingMatrices(options.human ?? [], scored.input, options);
  for (const message of computes ? tooSmall(grids) : []) options.onProgress?.({ type: "warning", message });
  return { scored, pairs, idle, specs, rankers: rankWith ? [rankWith] : [], resources, human };
}

/** Ranks translation solutions in each language where a pair of independent metrics agrees well enough. */
export async function rankTranslations(input: string, options: TranslationsOptions = {}): Promise<TranslationsRecord> {
  const { scored, pairs, idle, specs, rankers, resources, human } = await prepare(input, options);
  const { grids } = scored.input;
  const { show: shortlist } = options;
  await scored.complete(specs);
  const gated = await gateLanguages(grids, pairs, scored, options);
  const qualifying = grids.filter((grid) => outcomeOf(gated.get(grid)!) !== "neither");
  await scored.complete(rankers, qualifying);
  const metrics = scored.used([...pairs.flatMap((pair) => pair.metrics), ...rankers]);

  const results: ReturnType<typeof languageResult>[] = [];
  for (const grid of grids) {
    await nextTurn(undefined, { signal: options.signal });
    const gates = [...gated.get(grid)!, ...idle.map(notRun)];
    const [ratingMatrix, resource] = [human.get(grid.id), resources.get(grid.id)];
    results.push(languageResult({ grid, gates, metrics, ratingMatrix, resource, rankWith: rankers[0], shortlist }));
  }
  const languages = results.map(({ language }) => language).sort(bestFirst);
  const ratings = Array.from(human.values(), ({ columns }) => [...columns]);
  const settings = {
    pairs: pairs.map(({ name, kind, threshold }) => `${name}(${kind})>=${threshold.minimum}`),
    "rank-with": rankers[0] && `${rankers[0].id}(${rankers[0].kind ?? "quality"})`,
    show: shortlist,
    human: ratings.length > 0 ? shortHash(ratings) : null,
    resources: resources.size > 0 ? Array.from(resources, (level) => level.join("=")) : null,
  };
  const warnings = translationWarnings(grids, languages, pairs, metrics, shortlist);
  return {
    ...scored.header("translations", metrics, settings, warnings),
    input,
    metrics,
    pairs: Object.fromEntries([...pairs, ...idle].map((pair) => [pair.name, describeGate(pair, languages)])),
    shortlist: shortlist ? [...shortlist] : null,
    languages,
    overall: overallOrder(results.flatMap(({ qualified }) => qualified ?? [])),
    summary: summariseGate(languages),
  };
}

/** What `rankTranslations` would download, compute and send, at most. */
export async function planTranslations(input: string, options: TranslationsOptions = {}): Promise<Plan> {
  const { scored, specs, rankers } = await prepare(input, options);
  return scored.plan([...specs, ...rankers]);
}

function describeGate(
  { name, kind, metrics, threshold }: GatePair,
  languages: readonly GatedLanguage[],
): TranslationsRecord["pairs"][string] {
  const ran = languages.some(({ pairs }) => pairs[name]!.verdict !== "not-run");
  return {
    kind,
    metrics: [metrics[0].id, metrics[1].id],
    minimum: threshold.minimum,
    provisional: threshold.provisional,
    ran,
  };
}

function bestFirst(a: GatedLanguage, b: GatedLanguage): number {
  const widest = ({ pairs }: GatedLanguage) => Math.max(...Object.values(pairs).map(clearance));
  return OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || widest(b) - widest(a);
}

function resourceOverrides(
  levels: Readonly<Record<string, ResourceLevel>>,
  { grids, name }: TranslationInput,
): Map<string, ResourceLevel> {
  const ids = grids.map(({ id }) => id);
  return new Map(
    Object.entries(levels).flatMap(([query, level]) => {
      if (RESOURCE_LEVELS.includes(level)) return requireLanguages(query, ids, name).map((id) => [id, level] as const);
      throw new LingrankError(
        "bad-option",
        `The resource level of ${query} must be high, medium or low, not "${level}".`,
      );
    }),
  );
}
