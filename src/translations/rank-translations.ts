import { setImmediate as nextTurn } from "node:timers/promises";
import { requireLanguages } from "../catalog/find.js";
import { LingrankError } from "../errors.js";
import { describeMetric, loadMetric } from "../metrics/registry.js";
import type { Plan } from "../record/plan.js";
import type { ThresholdsRecord } from "../record/thresholds.js";
import type { TranslationsRecord } from "../record/translations.js";
import { type GatedLanguage, OUTCOMES, RESOURCE_LEVELS, type ResourceLevel } from "../record/translations-language.js";
import { contentHash } from "../store/content-hash.js";
import { assessLanguage } from "./assess.js";
import { caveats, tooSmall } from "./caveats.js";
import { choosePairs, type PairOptions } from "./choose-pairs.js";
import { clearance, notRun, outcomeOf } from "./gate.js";
import type { Input } from "./input.js";
import { judgeLanguages } from "./judge.js";
import { overallOrder } from "./overall.js";
import { describePair, type GatePair, readMinimums, withMinimum } from "./pairs.js";
import { readPanels } from "./ratings.js";
import { checkSolutionNames } from "./select.js";
import { summarise } from "./summary.js";
import { lacking } from "./workload.js";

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
  const rankWith = options.rankWith === undefined ? undefined : describeMetric(options.rankWith, options.models);
  const { workload, computes, ...chosen } = await choosePairs(input, options, calibrated, rankWith && [rankWith.id]);
  const { fields } = workload.input;
  checkSolutionNames(fields, options.show);
  if (rankWith && !workload.input.importedAs.has(rankWith.id)) await loadMetric(rankWith);

  const isComputed = (id: string) => computes && lacking(fields, id).length > 0;
  const pairs = chosen.pairs.map((pair) => withMinimum(pair, calibrated, isComputed));
  const idle = STANDARD_PAIRS.filter((name) => !pairs.some((pair) => pair.name === name)).map((name) =>
    withMinimum(describePair(name, calibrated), calibrated, () => false),
  );
  const specs = computes ? pairs.flatMap(({ metrics }) => metrics) : [];
  const resources = resourceOverrides(options.resources ?? {}, workload.input);
  const panels = await readPanels(options.human ?? [], workload.input, options);
  for (const message of computes ? tooSmall(fields) : []) options.onProgress?.({ type: "warning", message });
  return { workload, pairs, idle, specs, rankers: rankWith ? [rankWith] : [], resources, panels };
}

/** Ranks translation solutions in each language where a pair of independent metrics agrees well enough. */
export async function rankTranslations(input: string, options: TranslationsOptions = {}): Promise<TranslationsRecord> {
  const { workload, pairs, idle, specs, rankers, resources, panels } = await prepare(input, options);
  const { fields } = workload.input;
  const { show: shortlist } = options;
  await workload.complete(specs);
  const judged = await judgeLanguages(fields, pairs, workload.scorer, options);
  await workload.complete(
    rankers,
    fields.filter((field) => outcomeOf(judged.get(field)!) !== "neither"),
  );
  const metrics = workload.used([...pairs.flatMap((pair) => pair.metrics), ...rankers]);

  const assessed: ReturnType<typeof assessLanguage>[] = [];
  for (const field of fields) {
    await nextTurn(undefined, { signal: options.signal });
    const judgements = [...judged.get(field)!, ...idle.map(notRun)];
    const [panel, resource] = [panels.get(field.id), resources.get(field.id)];
    assessed.push(assessLanguage({ field, judgements, metrics, panel, resource, rankWith: rankers[0], shortlist }));
  }
  const languages = assessed.map(({ language }) => language).sort(bestFirst);
  const settings = [
    ...pairs.map(({ name, threshold }) => `${name}>=${threshold.minimum}`),
    ...rankers.map(({ id }) => `rank-with:${id}`),
    ...(shortlist ? [`show:${shortlist.join(",")}`] : []),
    ...(panels.size > 0
      ? [`human:${contentHash([...panels.values()].map(({ columns }) => [...columns])).slice(0, 12)}`]
      : []),
  ];
  return {
    ...workload.header(metrics, settings, caveats(fields, languages, pairs, metrics, shortlist)),
    kind: "translations",
    input,
    metrics,
    pairs: Object.fromEntries([...pairs, ...idle].map((pair) => [pair.name, describeGate(pair, languages)])),
    shortlist: shortlist ? [...shortlist] : null,
    languages,
    overall: overallOrder(assessed.flatMap(({ qualified }) => qualified ?? [])),
    summary: summarise(languages),
  };
}

/** What `rankTranslations` would download, compute and send, at most. */
export async function planTranslations(input: string, options: TranslationsOptions = {}): Promise<Plan> {
  const { workload, specs, rankers } = await prepare(input, options);
  return workload.plan([...specs, ...rankers]);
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
  { fields, name }: Input,
): Map<string, ResourceLevel> {
  const ids = fields.map(({ id }) => id);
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
