import { describeLanguage } from "../../catalog/describe.js";
import type { TranslationSource } from "../../formats/translations/types.js";
import { Usage } from "../../jobs/usage.js";
import type { Metric, MetricScores, TextPair } from "../../metrics/metric.js";
import { importedModel, loadMetric, type MetricSpec } from "../../metrics/registry.js";
import { counted } from "../../present/format.js";
import { recordHeader, type SignatureParts } from "../../record/common.js";
import { type Plan, type PlanStep, planOf } from "../../record/plan.js";
import type { UsedMetric } from "../../record/score.js";
import { SEED } from "../../stats/random.js";
import { shortHash } from "../../store/content-hash.js";
import { hasScores, MISSING, type SolutionGrid } from "./grid.js";
import { type InputOptions, type ReadOptions, readInput, type TranslationInput } from "./read.js";
import { aboutReference, noReferences, type Reference, referenceOf } from "./references.js";

/** The languages that have texts and no scores of the metric yet. */
export const lacking = (grids: readonly SolutionGrid[], metric: string): SolutionGrid[] =>
  grids.filter((grid) => grid.translations !== null && grid.rows.length > 0 && !hasScores(grid, metric));

const distinctMetrics = (specs: readonly MetricSpec[]) => [...new Map(specs.map((spec) => [spec.id, spec])).values()];

/** Whether a metric's scores are of any use in a language. */
type IsWanted = (metric: string, grid: SolutionGrid) => boolean;

/** One metric's run over some languages. */
interface Pass extends Omit<MetricScores, "values"> {
  spec: MetricSpec;
  grids: readonly SolutionGrid[];
}

/** An input and the scoring done on it, one model at a time: what all commands on translations have in common. */
export class ScoredInput {
  readonly #passes: Pass[] = [];
  readonly #references = new Map<SolutionGrid, Reference>();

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
    for (const [spec, due] of this.#due(ordered, grids, isWanted)) {
      await this.#score(spec, due, await this.usage.loading(() => loadMetric(spec)));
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
      if (pass.finer && due.length > 0) await this.#score(pass.spec, due, pass.finer);
    }
  }

  wasRefined(metric: string, grid: SolutionGrid): boolean {
    return this.#passesOf(metric, grid).length > 1;
  }

  async plan(specs: readonly MetricSpec[], grids = this.input.grids, isWanted: IsWanted = () => true): Promise<Plan> {
    const steps: PlanStep[] = [];
    for (const [spec, due] of this.#due(distinctMetrics(specs), grids, isWanted)) {
      const pairs = due.flatMap((grid) => [...this.#pairsOf(grid, spec).values()]);
      steps.push({ ...(await (await loadMetric(spec)).plan(pairs, this.options)), label: spec.model });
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
      reference:
        this.#references.size > 0 ? shortHash(Array.from(this.#references.values(), ({ texts }) => [...texts])) : null,
      limit: this.options.limit,
      seed: SEED,
    };
    const cuts = metrics.flatMap(({ id, truncated }) =>
      truncated ? `${id} read only the first part of ${counted(truncated, "over-long input")}.` : [],
    );
    const own = this.#passes.flatMap((pass) => pass.warnings ?? []);
    return recordHeader(kind, parts, this.usage.timing, [...this.input.warnings, ...cuts, ...own, ...warnings]);
  }

  #passesOf(metric: string, grid?: SolutionGrid): Pass[] {
    return this.#passes.filter((pass) => pass.spec.id === metric && (!grid || pass.grids.includes(grid)));
  }

  /** The metrics that have work to do, with their languages. What is wrong with any of them shows before the first runs. */
  #due(
    specs: readonly MetricSpec[],
    grids: readonly SolutionGrid[],
    isWanted: IsWanted,
  ): [MetricSpec, SolutionGrid[]][] {
    return specs.flatMap((spec) => {
      // A column that only some languages have cannot be filled in.
      if (!spec.load && this.input.importedAs.has(spec.id)) return [];
      const lack = lacking(grids, spec.id).filter((grid) => isWanted(spec.id, grid));
      const due = spec.needsReference ? lack.filter((grid) => this.#referenceOf(grid).texts.size > 0) : lack;
      if (lack.length > 0 && due.length === 0 && !this.input.grids.some((grid) => hasScores(grid, spec.id))) {
        throw noReferences(spec.id, this.input);
      }
      return due.length > 0 ? [[spec, due] as [MetricSpec, SolutionGrid[]]] : [];
    });
  }

  #referenceOf(grid: SolutionGrid): Reference {
    if (!this.#references.has(grid)) {
      const whole = this.input.whole.get(grid.id)!;
      const reference = referenceOf(whole, grid.solutions, this.options.exclude);
      this.#references.set(grid, reference);
      this.input.warnings.push(...aboutReference(grid, whole, reference));
    }
    return this.#references.get(grid)!;
  }

  /** By cell, each of a language's unique translations that the metric can score. */
  #pairsOf(grid: SolutionGrid, { needsReference }: MetricSpec): Map<number, TextPair> {
    const { firstCopy, states, sources, translations, solutions, segments } = grid;
    const { pair, name } = describeLanguage(grid.id);
    const from = pair?.source ?? (grid.sourceLanguage ? describeLanguage(grid.sourceLanguage) : null);
    const languages = { language: pair?.target.name ?? name, sourceLanguage: from?.name ?? null };
    const references = needsReference && this.#referenceOf(grid).texts;
    const pairs = new Map<number, TextPair>();
    firstCopy!.forEach((first, cell) => {
      const segment = Math.floor(cell / solutions.length);
      const reference = references?.get(segments[segment]!);
      if (first !== cell || states[cell] === MISSING || (references && reference === undefined)) return;
      pairs.set(cell, { source: sources![segment]!, translation: translations![cell]!, reference, ...languages });
    });
    return pairs;
  }

  /** Puts the metric's scores into each grid. */
  async #score(spec: MetricSpec, grids: readonly SolutionGrid[], model: Pick<Metric, "score">): Promise<void> {
    const pairs = grids.map((grid) => this.#pairsOf(grid, spec));
    const { values, ...account } = await model.score(
      pairs.flatMap((own) => [...own.values()]),
      this.options,
      this.usage,
    );
    let next = 0;
    for (const [index, grid] of grids.entries()) {
      const scores = new Float64Array(grid.rows.length).fill(Number.NaN);
      for (const cell of pairs[index]!.keys()) scores[cell] = values[next++]!;
      grid.scores.set(
        spec.id,
        Float64Array.from(grid.firstCopy!, (first) => scores[first]!),
      );
    }
    this.#passes.push({ ...account, spec, grids });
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
