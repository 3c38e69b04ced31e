import { basename } from "node:path";
import { usualCode } from "../catalog/codes.js";
import { describeLanguage } from "../catalog/describe.js";
import { findLanguages, namedLanguages } from "../catalog/find.js";
import { LingrankError } from "../errors.js";
import type { TranslationSource } from "../formats/translations/types.js";
import type { Plan } from "../record/plan.js";
import type { UsedMetric } from "../record/score.js";
import type { ThresholdsRecord } from "../record/thresholds.js";
import { measureAgreement } from "./gate/agreement.js";
import { choosePairs, type MetricPair, PAIR_OPTIONS, type PairOptions } from "./gate/pairs.js";
import { REFERENCE_LANGUAGES } from "./gate/standings.js";
import { FEWEST_SEGMENTS, pairScores } from "./gate/verdict.js";
import type { SolutionGrid } from "./input/grid.js";
import { checkArguments } from "./input/read.js";

const MARGIN = 0.05;

export interface CalibrateOptions extends PairOptions {
  /** The reference languages, where the metrics are known to work. Default: 16 well-resourced ones. */
  languages?: readonly string[];
}

/** Per reference language as the user names it, the input's languages that translate into it. */
type References = ReadonlyMap<string, readonly SolutionGrid[]>;

async function prepare(input: TranslationSource, options: CalibrateOptions) {
  checkArguments(input, options, PAIR_OPTIONS);
  const { scored, pairs, computes } = await choosePairs(input, { ...options, languages: undefined }, new Map());
  const { grids } = scored.input;
  const wanted = namedLanguages(options.languages ?? REFERENCE_LANGUAGES) ?? grids.map(({ id }) => id);
  const references: References = new Map(wanted.map((query) => [query, grids.filter(({ id }) => isInto(query, id))]));
  const chosen = [...new Set([...references.values()].flat())];
  if (chosen.length === 0) {
    throw new LingrankError(
      "bad-input",
      `${scored.input.name} has none of the reference languages (${wanted.join(", ")}). Name yours with --languages.`,
    );
  }
  return { scored, pairs, references, chosen, specs: computes ? pairs.flatMap(({ metrics }) => metrics) : [] };
}

/** `cs` finds `cs-uk` for want of a better match, but that pair says nothing about translations into Czech. */
function isInto(query: string, id: string): boolean {
  return findLanguages(query, [id]).length > 0 && (query === id || isSameLanguage(query, id));
}

function isSameLanguage(a: string, b: string): boolean {
  const [first, second] = [a, b].map((label) => usualCode(describeLanguage(label).code ?? label));
  return first === second;
}

/** Derives each pair's minimum agreement: the weakest reference language's, less a margin. */
export async function calibrate(input: TranslationSource, options: CalibrateOptions = {}): Promise<ThresholdsRecord> {
  const { scored, pairs, references, chosen, specs } = await prepare(input, options);
  await scored.complete(specs, chosen);
  const metrics = scored.used(pairs.flatMap((pair) => pair.metrics));
  const derived = pairs.map((pair) => [pair.name, deriveMinimum(pair, references, metrics)] as const);
  const warnings = derived.flatMap(([name, { missing }]) =>
    missing.length > 0
      ? `The ${name} minimum is provisional, because these reference languages are missing: ${missing.join(", ")}.`
      : [],
  );
  return {
    ...scored.header("thresholds", metrics, { references: [...references.keys()] }, warnings),
    corpus: { name: basename(scored.input.name), hash: scored.input.hash },
    margin: MARGIN,
    pairs: Object.fromEntries(derived),
  };
}

/** What `calibrate` would download, compute and send. */
export async function planCalibration(input: TranslationSource, options: CalibrateOptions = {}): Promise<Plan> {
  const { scored, chosen, specs } = await prepare(input, options);
  return scored.plan(specs, chosen);
}

function deriveMinimum(
  pair: MetricPair,
  references: References,
  used: readonly UsedMetric[],
): ThresholdsRecord["pairs"][string] {
  const languages = [...new Set([...references.values()].flat())]
    .flatMap((grid) => {
      const scores = pairScores(grid, pair);
      const { estimate, segments } = scores ? measureAgreement(grid, scores) : { estimate: null, segments: [] };
      if (estimate === null || segments.length < FEWEST_SEGMENTS) return [];
      return { id: grid.id, name: describeLanguage(grid.id).name, agreement: estimate, segments: segments.length };
    })
    .sort((a, b) => a.agreement.value - b.agreement.value);
  if (languages.length === 0) {
    throw new LingrankError(
      "bad-input",
      `No reference language has ${FEWEST_SEGMENTS} segments with three or more different translations scored by the ${pair.name} pair.`,
    );
  }
  const isMeasured = (grid: SolutionGrid) => languages.some(({ id }) => id === grid.id);
  const missing = [...references].flatMap(([query, grids]) =>
    grids.some(isMeasured) ? [] : describeLanguage(query).name,
  );
  const named = (side: 0 | 1) => ({
    id: pair.metrics[side].id,
    model: used.find(({ id }) => id === pair.metrics[side].id)!.model,
    ...(pair.metrics[side].kind && { kind: pair.metrics[side].kind }),
  });
  return {
    metrics: [named(0), named(1)],
    minimum: Number((languages[0]!.agreement.value - MARGIN).toFixed(3)),
    provisional: missing.length > 0,
    languages,
    missing,
  };
}
