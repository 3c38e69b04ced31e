import type { TranslationSource } from "../../formats/translations/types.js";
import { Usage } from "../../jobs/usage.js";
import type { Metric, MetricScores, TextPair } from "../../metrics/metric.js";
import { importedModel, loadMetric, type MetricSpec } from "../../metrics/registry.js";
import { counted } from "../../present/format.js";
import { recordHeader, type SignatureParts } from "../../record/common.js";
import { type Plan, type PlanStep, planOf } from "../../record/plan.js";
import type { UsedMetric } from "../../record/score.js";
import { SEED } from "../../stats/random.js";
import { hasScores, MISSING, type SolutionGrid } from "./grid.js";
import { type InputOptions, type ReadOptions, readInput, type TranslationInput } from "./read.js";

/** The languages that have texts and no scores of the metric yet. */
export const lacking = (grids: readonly SolutionGrid[], metric: string): SolutionGrid[] =>
  grids.filter((grid) => grid.translations !== null && grid.rows.length > 0 && !hasScores(grid, metric));

const distinctMetrics = (specs: readonly MetricSpec[]) => [...new Map(specs.map((spec) => [spec.id, spec])).values()];

/** Whether a metric's scores are of any use in a language. */
type IsWanted = (metric: string, grid: SolutionGrid) => boolean;

/** One metric's run over some languages. */
interface Pass extends Omit<MetricScores, "values"> {
  metric: string;
  grids: readonly SolutionGrid[];
}

/** An input and the scoring done on it, one model at a time: what all commands on translations have in common. */
export class ScoredInput {
  readonly #passes: Pass[] = [];

  constructor(
    readonly input: TranslationInput,
    private readonly options: InputOptions,
    private readonly usage: Usage,
  ) {}

  /** Computes the scores that the input does not bring. */
  async complete(
    specs: readonly MetricSpec[],
    grids = this.input.grids,
    isWanted: IsWanted = () => true,
  ): Promise<void> {
    // Paid services come first, so that a missing key does not end a run after hours of scoring.
    const ordered = distinctMetrics(specs).sort((a, b) => Number(b.remote ?? 0) - Number(a.remote ?? 0));
    for (const spec of ordered) {
      const due = lacking(grids, spec.id).filter((grid) => isWanted(spec.id, grid));
      if (due.length > 0) await this.#score(spec.id, due, await this.usage.loading(() => loadMetric(spec)));
    }
  }

  /** How much agreement the precision of a metric's scores in this language may have cost. */
  agreementLoss(metric: string, grid: SolutionGrid): number {
    return this.#passesOf(metric, grid).at(-1)?.finer?.agreementLoss ?? 0;
  }

  /** Scores again, at a higher precision, those of the languages for which the metric offers one. */
  async refine(metric: string, grids: readonly SolutionGrid[]): Promise<void> {
    for (const pass of this.#passesOf(metric)) {
      const due = grids.filter((grid) => this.#passesOf(metric, grid).at(-1) === pass);
      if (pass.finer && due.length > 0) await this.#score(metric, due, pass.finer);
    }
  }

  wasRefined(metric: string, grid: SolutionGrid): boolean {
    return this.#passesOf(metric, grid).length > 1;
  }

  async plan(specs: readonly MetricSpec[], grids = this.input.grids, isWanted: IsWanted = () => true): Promise<Plan> {
    const steps: PlanStep[] = [];
    for (const spec of distinctMetrics(specs)) {
      const due = lacking(grids, spec.id).filter((grid) => isWanted(spec.id, grid));
      if (due.length === 0) continue;
      steps.push({ ...(await (await loadMetric(spec)).plan(uniquePairs(due), this.options)), label: spec.model });
    }
    const solutions = new Set(grids.flatMap((grid) => grid.solutions)).size;
    const translations = grids.reduce((sum, { rows }) => sum + rows.filter((row) => row >= 0).length, 0);
    const size = `${counted(grids.length, "language")}, ${counted(solutions, "solution")}, ${counted(translations, "translation")}`;
    const summary = steps.length > 0 ? size : `${size}; nothing needs scoring`;
    return planOf(summary, steps, this.input.warnings);
  }

  /** The metrics among `specs` that have scores, each with the model that those came from. */
  used(specs: readonly MetricSpec[]): UsedMetric[] {
    return distinctMetrics(specs)
      .filter(({ id }) => this.input.grids.some((grid) => hasScores(grid, id)))
      .map((spec) => {
        const { id, higherIsBetter } = spec;
        const truncated = this.#passesOf(id)[0]?.truncated ?? null;
        return { id, model: this.modelOf(spec), higherIsBetter, imported: this.input.importedAs.has(id), truncated };
      });
  }

  /** The model that a metric's scores come from, or will. */
  modelOf(spec: MetricSpec): string {
    const importedAs = this.input.importedAs.get(spec.id);
    return importedAs === undefined ? spec.model : importedModel(spec, importedAs);
  }

  /** The fields that every record starts with. `settings` go into the signature. */
  header<Kind extends string>(
    kind: Kind,
    metrics: readonly UsedMetric[],
    settings: SignatureParts = {},
    warnings: string[] = [],
  ) {
    const origins = metrics.map(({ id, model, imported }) => {
      const computed = this.#passesOf(id).map(({ signature }) => Object.values(signature).join(","));
      return [id, [...(imported ? [`imported(${model})`] : []), ...computed].join("+")];
    });
    const parts = {
      input: this.input.hash,
      ...Object.fromEntries(origins),
      ...settings,
      limit: this.options.limit,
      seed: SEED,
    };
    const cuts = metrics.flatMap(({ id, truncated }) =>
      truncated ? `${id} read only the first part of ${counted(truncated, "over-long input")}.` : [],
    );
    return recordHeader(kind, parts, this.usage.timing, [...this.input.warnings, ...cuts, ...warnings]);
  }

  #passesOf(metric: string, grid?: SolutionGrid): Pass[] {
    return this.#passes.filter((pass) => pass.metric === metric && (!grid || pass.grids.includes(grid)));
  }

  /** Puts the metric's scores into each grid. */
  async #score(metric: string, grids: readonly SolutionGrid[], model: Pick<Metric, "score">): Promise<void> {
    const { values, ...account } = await model.score(uniquePairs(grids), this.options, this.usage);
    let next = 0;
    for (const grid of grids) {
      const scores = new Float64Array(grid.rows.length).fill(Number.NaN);
      grid.firstCopy!.forEach((first, cell) => {
        if (grid.states[cell] !== MISSING) scores[cell] = first === cell ? values[next++]! : scores[first]!;
      });
      grid.scores.set(metric, scores);
    }
    this.#passes.push({ ...account, metric, grids });
  }
}

/** `metrics` are the ids to import, if the input has them, besides the usual ones. */
export async function openScoredInput(
  input: TranslationSource,
  metrics: readonly string[],
  options: ReadOptions,
): Promise<ScoredInput> {
  const usage = new Usage();
  return new ScoredInput(await usage.loading(() => readInput(input, metrics, options)), options, usage);
}

function uniquePairs(grids: readonly SolutionGrid[]): TextPair[] {
  const pairs: TextPair[] = [];
  for (const { firstCopy, states, sources, translations, solutions } of grids) {
    firstCopy!.forEach((first, cell) => {
      if (first !== cell || states[cell] === MISSING) return;
      pairs.push({ source: sources![Math.floor(cell / solutions.length)]!, translation: translations![cell]! });
    });
  }
  return pairs;
}
