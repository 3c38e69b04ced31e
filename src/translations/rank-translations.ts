import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { requireLanguages } from "../catalog/find.js";
import { LingrankError } from "../errors.js";
import { isJudge } from "../formats/translations/metric-names.js";
import type { TranslationSource } from "../formats/translations/types.js";
import { loadMetric, type MetricSpec } from "../metrics/registry.js";
import { countOption, listOption } from "../options.js";
import { RESOURCE_LEVELS, type ResourceLevel } from "../record/common.js";
import type { Plan } from "../record/plan.js";
import type { ThresholdsRecord } from "../record/thresholds.js";
import { type GatedLanguage, OUTCOMES, PEOPLE, type TranslationsRecord } from "../record/translations.js";
import { shortHash } from "../store/content-hash.js";
import { Admissions } from "./gate/admission.js";
import {
  choosePairs,
  describePair,
  describeWithKind,
  type GatePair,
  PAIR_OPTIONS,
  type PairOptions,
  readMinimums,
  withMinimum,
} from "./gate/pairs.js";
import { type Evidence, readStandings } from "./gate/standings.js";
import { clearance, type GateResult, gateLanguages, notRun } from "./gate/verdict.js";
import { readPanels } from "./human/ratings.js";
import { hasScores, type SolutionGrid } from "./input/grid.js";
import { checkArguments, checkSolutionNames, type TranslationInput } from "./input/read.js";
import { lacking } from "./input/scored-input.js";
import { overallOrder } from "./ranking/overall.js";
import { languageResult } from "./result/language.js";
import { summariseGate } from "./result/summary.js";
import { judgingItself, notScored, ratingWarnings, translationWarnings } from "./result/warnings.js";

export interface TranslationsOptions extends PairOptions {
  /** What `calibrate` returned, or a file or folder of it. Its minimums replace the built-in ones of the same pairs. */
  thresholds?: string | ThresholdsRecord;
  /**
   * What may qualify a language whose own field does not decide: `published` (the default), `none`, or an earlier run
   * as its record, file or folder.
   */
  evidence?: Evidence;
  /** Further metrics or columns that can dispute a difference, or `none`. Default: the input's judges. People always can, but for `none`. */
  witness?: readonly string[] | "none";
  /** Files of human ratings, or filled review sheets. */
  human?: readonly string[];
  /** Segments on a review sheet. Default: 25, and in a further round as many as the lead needs. */
  reviewSize?: number;
  /** Rank only these solutions. The whole field still decides the gate. */
  show?: readonly string[];
  /** Order the solutions by this metric alone, in the languages that qualify. */
  rankWith?: string;
  /** By language, a resource level in place of the one that follows from published corpus sizes. */
  resources?: Readonly<Record<string, ResourceLevel>>;
}

const savedRun = (kind: string) =>
  z.union([z.string(), z.looseObject({ kind: z.literal(kind) })], `expected a path, or a record of kind ${kind}`);

const OPTIONS = {
  ...PAIR_OPTIONS,
  thresholds: savedRun("thresholds"),
  evidence: savedRun("translations"),
  witness: z.union([listOption, z.literal("none")], 'expected a list, or "none"'),
  human: z.array(z.string()),
  reviewSize: countOption,
  show: listOption,
  rankWith: z.string(),
  resources: z.record(z.string(), z.string()),
};

/** A result always says whether these two ran. */
const STANDARD_PAIRS = ["quality", "similarity"];

/** Everything that can be refused is refused here, before any model is loaded. */
async function prepare(input: TranslationSource, options: TranslationsOptions) {
  checkArguments(input, options, OPTIONS);
  const calibrated = await readMinimums(options.thresholds);
  const describe = (id: string) => describeWithKind(id, calibrated, options);
  const rankers = options.rankWith === undefined ? [] : [describe(options.rankWith)];
  const named = [options.witness ?? []]
    .flat()
    .filter((id) => id !== "none" && id !== PEOPLE)
    .map(describe);
  const others = [...rankers, ...named];
  const judges = options.witness === undefined;
  const { scored, computes, ...chosen } = await choosePairs(
    input,
    { ...options, judges },
    calibrated,
    others.map(({ id }) => id),
  );
  const { grids, importedAs, warnings } = scored.input;
  checkSolutionNames(grids, options.show);
  const specs: MetricSpec[] = computes ? chosen.pairs.flatMap(({ metrics }) => metrics) : [];
  warnings.push(...judgingItself(grids, [...specs, ...others]));
  for (const spec of [...others, ...specs.filter(({ remote }) => remote)])
    if (!importedAs.has(spec.id)) await loadMetric(spec);
  const witnesses = judges ? [...importedAs.keys()].filter(isJudge).map(describe) : named;

  const isComputed = (id: string) => computes && lacking(grids, id).length > 0;
  const pairs = chosen.pairs.map((pair) => withMinimum(pair, calibrated, isComputed));
  const idle = STANDARD_PAIRS.filter((name) => !pairs.some((pair) => pair.name === name)).map((name) =>
    withMinimum(describePair(name, calibrated), calibrated, () => false),
  );
  const admissions = new Admissions(await readStandings(options.evidence ?? "published", pairs, scored), scored);
  const resources = resourceOverrides(options.resources ?? {}, scored.input);
  const panels = await readPanels(options.human ?? [], scored.input, options);

  const promising = new Map(
    pairs.map((pair) => [
      pair,
      grids.filter((grid) => grid.translations !== null && admissions.couldAnswer(grid, pair)),
    ]),
  );
  for (const [pair, worthwhile] of computes ? promising : []) {
    const unscored = new Set(pair.metrics.flatMap(({ id }) => lacking(grids, id)));
    warnings.push(
      ...notScored(
        pair,
        [...unscored].filter((grid) => !worthwhile.includes(grid)),
      ),
    );
  }
  const serves = (pair: GatePair, metric: string) => [...pair.metrics, ...others].some(({ id }) => id === metric);
  const isWanted = (metric: string, grid: SolutionGrid) =>
    [...promising].some(([pair, worthwhile]) => serves(pair, metric) && worthwhile.includes(grid));
  return { scored, pairs, idle, specs, rankers, witnesses, admissions, isWanted, resources, panels };
}

/** Says which translation solutions are better in each language, as far as two independent metrics agree on it. */
export async function rankTranslations(
  input: TranslationSource,
  options: TranslationsOptions = {},
): Promise<TranslationsRecord> {
  const { scored, pairs, idle, specs, rankers, witnesses, admissions, isWanted, resources, panels } = await prepare(
    input,
    options,
  );
  const { grids } = scored.input;
  const { show: shortlist, evidence = "published", reviewSize } = options;
  await scored.complete(specs, grids, isWanted);
  const passesAnyway = (grid: SolutionGrid, gate: GateResult) => Boolean(admissions.of(grid, gate)?.by);
  const gated = await gateLanguages(grids, pairs, scored, { ...options, passesAnyway });
  const admitted = new Map(grids.map((grid) => [grid, admissions.best(grid, gated.get(grid)!)]));
  await scored.complete(
    rankers,
    grids.filter((grid) => admitted.get(grid)?.by),
  );
  await scored.complete(
    witnesses,
    grids.filter((grid) => admitted.get(grid)),
  );
  const metrics = scored.used([...pairs.flatMap((pair) => pair.metrics), ...rankers, ...witnesses]);
  const heard = [
    ...witnesses.map(({ id }) => id),
    ...(panels.size > 0 && String(options.witness) !== "none" ? [PEOPLE] : []),
  ];
  const isShown = (solution: string) => shortlist?.includes(solution) ?? true;

  const languages: GatedLanguage[] = [];
  for (const grid of grids) {
    await nextTurn(undefined, { signal: options.signal });
    languages.push(
      languageResult({
        grid,
        gates: [...gated.get(grid)!, ...idle.map(notRun)],
        admission: admitted.get(grid) ?? null,
        admissions,
        metrics: metrics.filter(({ id }) => hasScores(grid, id)),
        witnesses: heard,
        panel: panels.get(grid.id),
        rankWith: rankers[0],
        isShown,
        reviewSize,
        resource: resources.get(grid.id),
      }),
    );
  }
  languages.sort(bestFirst);
  const ratings = Array.from(panels.values(), ({ board }) =>
    Array.from(board.entries, ([name, { own }]) => [name, own]),
  );
  const borrowed = languages.flatMap(({ id, qualifiedBy }) => (qualifiedBy === "earlier-run" ? id : []));
  const settings = {
    pairs: pairs.map(({ name, kind, threshold }) => `${name}(${kind})${threshold ? `>=${threshold.minimum}` : ""}`),
    evidence: evidence === "published" || evidence === "none" ? evidence : `earlier-run(${shortHash(borrowed)})`,
    witness: heard.length > 0 ? heard : null,
    "rank-with": rankers[0] && `${rankers[0].id}(${rankers[0].kind ?? "quality"})`,
    show: shortlist,
    human: ratings.length > 0 ? shortHash(ratings) : null,
    resources: resources.size > 0 ? Array.from(resources, (level) => level.join("=")) : null,
  };
  const warnings = [
    ...languages.flatMap((language) =>
      language.human ? ratingWarnings(language, panels.get(language.id)!, isShown) : [],
    ),
    ...translationWarnings(grids, languages, pairs, metrics, isShown),
  ];
  return {
    ...scored.header("translations", metrics, settings, warnings),
    input: scored.input.name,
    metrics,
    pairs: Object.fromEntries([...pairs, ...idle].map((pair) => [pair.name, describeGate(pair, languages)])),
    shortlist: shortlist ? [...shortlist] : null,
    languages,
    overall: overallOrder(languages.flatMap(({ ranking }) => (ranking ? [ranking] : []))),
    summary: summariseGate(languages),
  };
}

/** What `rankTranslations` would download, compute and send, at most. */
export async function planTranslations(input: TranslationSource, options: TranslationsOptions = {}): Promise<Plan> {
  const { scored, specs, rankers, witnesses, isWanted } = await prepare(input, options);
  return scored.plan([...specs, ...rankers, ...witnesses], undefined, isWanted);
}

function describeGate(
  { name, kind, metrics, threshold }: GatePair,
  languages: readonly GatedLanguage[],
): TranslationsRecord["pairs"][string] {
  const ran = languages.some(({ pairs }) => pairs[name]!.verdict !== "not-run");
  return {
    kind,
    metrics: [metrics[0].id, metrics[1].id],
    minimum: threshold?.minimum ?? null,
    provisional: threshold?.provisional ?? false,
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
