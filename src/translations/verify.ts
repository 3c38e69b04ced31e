import { LingrankError } from "../errors.js";
import type { TranslationSource } from "../formats/translations/types.js";
import { describeMetric, importedModel, type MetricSpec, REFERENCE_FREE_METRICS } from "../metrics/registry.js";
import type { Plan } from "../record/plan.js";
import type { MetricCheck, VerifyRecord } from "../record/verify.js";
import { mean, variance } from "../stats/descriptive.js";
import { measureAgreement } from "./gate/agreement.js";
import { hasScores, type SolutionGrid } from "./input/grid.js";
import { checkArguments } from "./input/read.js";
import { openScoredInput } from "./input/scored-input.js";
import { SCORE_OPTIONS, type ScoreOptions } from "./score-translations.js";

/** With a dozen solutions, that is some hundred translations a language. */
const DEFAULT_LIMIT = 8;
/** Rounding to 8 bits costs a few hundredths of the scores' deviation; a wrong model or input format, far more. */
const ERROR_SHARE = 0.1;

/** A metric, and the scores that the input brought for it in each language that has them. */
interface PublishedScores {
  spec: MetricSpec;
  against: string;
  published: Map<SolutionGrid, Float64Array>;
}

async function prepare(input: TranslationSource, options: ScoreOptions) {
  checkArguments(input, options, SCORE_OPTIONS);
  const known = [...new Set([...REFERENCE_FREE_METRICS, ...(options.metrics ?? [])])];
  const scored = await openScoredInput(input, known, { ...options, limit: options.limit ?? DEFAULT_LIMIT });
  const { grids, importedAs, warnings } = scored.input;

  const comparisons = (options.metrics ?? [...importedAs.keys()]).flatMap((id): PublishedScores[] => {
    const spec = describeMetric(id, options.models);
    const against = importedAs.get(id);
    const scored = grids.filter((grid) => grid.translations !== null && hasScores(grid, id));
    if (against === undefined || scored.length === 0) return [];
    // A metric that the user named is compared whatever its scores are called. A paid one is never used unasked.
    const isSameModel = [spec, describeMetric(id)].some((known) => importedModel(known, against) === known.model);
    if (!options.metrics && (spec.remote || !isSameModel)) {
      warnings.push(`${against} is left out. To compare it with ${spec.model}, add --metrics ${id}.`);
      return [];
    }
    return [{ spec, against, published: new Map(scored.map((grid) => [grid, grid.scores.get(id)!])) }];
  });

  const absent = options.metrics?.find((id) => !comparisons.some(({ spec }) => spec.id === id));
  if (absent !== undefined || comparisons.length === 0) {
    const scores = absent ?? "one of lingrank's metrics";
    throw new LingrankError("bad-input", `${scored.input.name} has no texts with scores of ${scores} to compare with.`);
  }
  for (const { spec, published } of comparisons) {
    importedAs.delete(spec.id);
    for (const grid of published.keys()) grid.scores.delete(spec.id);
  }
  return { scored, comparisons, specs: comparisons.map(({ spec }) => spec) };
}

/** Scores a sample of translations that come with published scores, and compares the two. */
export async function verifyMetrics(input: TranslationSource, options: ScoreOptions = {}): Promise<VerifyRecord> {
  const { scored, comparisons, specs } = await prepare(input, options);
  for (const { spec, published } of comparisons) await scored.complete([spec], [...published.keys()]);
  return { ...scored.header("verify", scored.used(specs)), input: scored.input.name, checks: comparisons.map(compare) };
}

/** What `verifyMetrics` would download and compute. */
export async function planVerification(input: TranslationSource, options: ScoreOptions = {}): Promise<Plan> {
  const { scored, comparisons, specs } = await prepare(input, options);
  const grids = new Set(comparisons.flatMap(({ published }) => [...published.keys()]));
  return scored.plan(specs, [...grids]);
}

function compare({ spec, against, published }: PublishedScores): MetricCheck {
  const [expected, errors, orders]: [number[], number[], number[]] = [[], [], []];
  for (const [grid, theirs] of published) {
    const ours = grid.scores.get(spec.id)!;
    theirs.forEach((score, cell) => {
      if (Number.isNaN(score + ours[cell]!)) return;
      expected.push(score);
      errors.push(Math.abs(ours[cell]! - score));
    });
    orders.push(...measureAgreement(grid, [ours, theirs]).segments.map(({ correlation }) => correlation));
  }
  const meanError = mean(errors);
  const allowedError = ERROR_SHARE * Math.sqrt(variance(expected) || 0);
  return {
    metric: spec.id,
    model: spec.model,
    against,
    translations: errors.length,
    meanError,
    worstError: errors.reduce((a, b) => Math.max(a, b)),
    allowedError,
    order: orders.length > 0 ? mean(orders) : null,
    passed: meanError <= allowedError,
  };
}
