import type { Metric, MetricScores, TextPair } from "../../metrics/metric.js";
import { importedModel, loadMetric, type MetricSpec } from "../../metrics/registry.js";
import type { RunOptions } from "../../options.js";
import { counted } from "../../present/format.js";
import { RECORD_FORMAT, type Timing } from "../../record/common.js";
import type { Plan, PlanStep } from "../../record/plan.js";
import type { ScoreRecord, UsedMetric } from "../../record/score.js";
import { SEED } from "../../stats/random.js";
import { VERSION } from "../../version.js";
import { hasScores, MISSING, type SolutionGrid } from "./grid.js";
import { type InputOptions, readInput, type TranslationInput } from "./read.js";

/** The languages that have texts and no scores of the metric yet. */
export const lacking = (grids: readonly SolutionGrid[], metric: string): SolutionGrid[] =>
  grids.filter((grid) => grid.translations !== null && grid.rows.length > 0 && !hasScores(grid, metric));

const distinctMetrics = (specs: readonly MetricSpec[]) => [...new Map(specs.map((spec) => [spec.id, spec])).values()];

/** An input and the scoring done on it: what `translations`, `score` and `calibrate` have in common. */
export class ScoredInput {
  readonly scorer: MetricScorer;
  readonly #readSeconds: number;

  constructor(
    readonly input: TranslationInput,
    private readonly options: InputOptions,
    private readonly started: number,
  ) {
    this.scorer = new MetricScorer(options);
    this.#readSeconds = (performance.now() - started) / 1000;
  }

  /** Computes the scores that the input does not bring. */
  async complete(specs: readonly MetricSpec[], grids = this.input.grids): Promise<void> {
    // Paid services come first, so that a missing key does not end a run after hours of scoring.
    const ordered = distinctMetrics(specs).sort((a, b) => Number(b.remote ?? 0) - Number(a.remote ?? 0));
    for (const spec of ordered) await this.scorer.score(spec, lacking(grids, spec.id));
  }

  async plan(specs: readonly MetricSpec[], grids = this.input.grids): Promise<Plan> {
    const steps: PlanStep[] = [];
    for (const spec of distinctMetrics(specs)) {
      const due = lacking(grids, spec.id);
      if (due.length > 0) steps.push(await this.scorer.plan(spec, due));
    }
    const solutions = new Set(grids.flatMap((grid) => grid.solutions)).size;
    const translations = grids.reduce((sum, { rows }) => sum + rows.filter((row) => row >= 0).length, 0);
    const size = `${counted(grids.length, "language")}, ${counted(solutions, "solution")}, ${counted(translations, "translation")}`;
    const summary = steps.length > 0 ? size : `${size}; nothing needs scoring`;
    return { format: RECORD_FORMAT, kind: "plan", summary, steps, warnings: this.input.warnings };
  }

  /** The metrics among `specs` that have scores, each with the model that those came from. */
  used(specs: readonly MetricSpec[]): UsedMetric[] {
    return distinctMetrics(specs)
      .filter(({ id }) => this.input.grids.some((grid) => hasScores(grid, id)))
      .map((spec) => {
        const { id, higherIsBetter } = spec;
        const importedAs = this.input.importedAs.get(id);
        const model = importedAs === undefined ? spec.model : importedModel(spec, importedAs);
        return { id, model, higherIsBetter, imported: importedAs !== undefined, truncated: this.scorer.truncated(id) };
      });
  }

  /** The fields that every record starts with. `settings` go into the signature. */
  header(
    metrics: readonly UsedMetric[],
    settings: readonly string[],
    warnings: readonly string[],
  ): Omit<ScoreRecord, "kind" | "input" | "metrics" | "rows"> {
    const { limit } = this.options;
    const signature = [
      `lingrank:${VERSION}`,
      `input:${this.input.hash}`,
      ...metrics.map(({ id, model, imported }) => {
        return `${id}:${[...(imported ? [`imported(${model})`] : []), ...this.scorer.signatures(id)].join("+")}`;
      }),
      ...settings,
      `limit:${limit ?? "none"}`,
      `seed:${SEED}`,
    ].join("|");
    const cuts = metrics.flatMap(({ id, truncated }) =>
      truncated ? `${id} read only the first part of ${counted(truncated, "over-long input")}.` : [],
    );
    return {
      format: RECORD_FORMAT,
      signature,
      timing: this.#timing(),
      warnings: [...this.input.warnings, ...cuts, ...warnings],
    };
  }

  #timing(): Timing {
    const { loadSeconds: modelSeconds, tokens } = this.scorer.timing;
    const loadSeconds = this.#readSeconds + modelSeconds;
    return { loadSeconds, scoreSeconds: Math.max(0, (performance.now() - this.started) / 1000 - loadSeconds), tokens };
  }
}

/** `metrics` are the ids to import, if the input has them, besides the usual ones. */
export async function openScoredInput(
  input: string,
  metrics: readonly string[],
  options: InputOptions,
): Promise<ScoredInput> {
  const started = performance.now();
  return new ScoredInput(await readInput(input, metrics, options), options, started);
}

interface Pass extends Omit<MetricScores, "values"> {
  metric: string;
  grids: readonly SolutionGrid[];
}

/** Runs metrics over languages, one model at a time, and keeps account of what was run. */
export class MetricScorer {
  readonly #options: RunOptions;
  readonly #passes: Pass[] = [];

  constructor(options: RunOptions) {
    this.#options = options;
  }

  async plan(spec: MetricSpec, grids: readonly SolutionGrid[]): Promise<PlanStep> {
    const metric = await loadMetric(spec);
    return { label: spec.model, ...(await metric.plan(uniquePairs(grids), this.#options)) };
  }

  /** Puts the metric's scores into each grid. */
  async score(spec: MetricSpec, grids: readonly SolutionGrid[]): Promise<void> {
    if (grids.length > 0) await this.#run(spec.id, grids, await loadMetric(spec));
  }

  /** How much agreement the precision of a metric's scores in this language may have cost. */
  agreementLoss(metric: string, grid: SolutionGrid): number {
    return this.#latest(metric, grid)?.finer?.agreementLoss ?? 0;
  }

  /** Scores again, at a higher precision, those of the languages for which the metric offers one. */
  async refine(metric: string, grids: readonly SolutionGrid[]): Promise<void> {
    for (const pass of [...this.#passes]) {
      const due = grids.filter((grid) => this.#latest(metric, grid) === pass);
      if (pass.finer && due.length > 0) await this.#run(metric, due, pass.finer);
    }
  }

  wasRefined(metric: string, grid: SolutionGrid): boolean {
    return this.#passesOf(metric).filter(({ grids }) => grids.includes(grid)).length > 1;
  }

  /** Null where the metric was not run, or does not tell. */
  truncated(metric: string): number | null {
    return this.#passesOf(metric)[0]?.truncated ?? null;
  }

  signatures(metric: string): string[] {
    return this.#passesOf(metric).map(({ signature }) => signature);
  }

  get timing(): Omit<Timing, "scoreSeconds"> {
    const total = (key: keyof Timing) => this.#passes.reduce((sum, { timing }) => sum + timing[key], 0);
    return { loadSeconds: total("loadSeconds"), tokens: total("tokens") };
  }

  #passesOf(metric: string): Pass[] {
    return this.#passes.filter((pass) => pass.metric === metric);
  }

  #latest(metric: string, grid: SolutionGrid): Pass | undefined {
    return this.#passesOf(metric).findLast(({ grids }) => grids.includes(grid));
  }

  async #run(metric: string, grids: readonly SolutionGrid[], model: Pick<Metric, "score">): Promise<void> {
    const { values, ...account } = await model.score(uniquePairs(grids), this.#options);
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
