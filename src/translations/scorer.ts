import type { Metric, MetricScores, TextPair } from "../metrics/metric.js";
import { loadMetric, type MetricSpec } from "../metrics/registry.js";
import type { Timing } from "../record/common.js";
import type { PlanStep } from "../record/plan.js";
import type { RunOptions } from "../run-options.js";
import { type Field, MISSING } from "./field.js";

interface Pass extends Omit<MetricScores, "values"> {
  metric: string;
  fields: readonly Field[];
}

/** Runs metrics over languages, one model at a time, and keeps account of what was run. */
export class Scorer {
  readonly #options: RunOptions;
  readonly #passes: Pass[] = [];

  constructor(options: RunOptions) {
    this.#options = options;
  }

  async plan(spec: MetricSpec, fields: readonly Field[]): Promise<PlanStep> {
    const metric = await loadMetric(spec);
    return { label: spec.model, ...(await metric.plan(uniquePairs(fields), this.#options)) };
  }

  /** Puts the metric's scores into each field. */
  async score(spec: MetricSpec, fields: readonly Field[]): Promise<void> {
    if (fields.length > 0) await this.#run(spec.id, fields, await loadMetric(spec));
  }

  /** How much agreement the precision of a metric's scores in this language may have cost. */
  agreementLoss(metric: string, field: Field): number {
    return this.#latest(metric, field)?.finer?.agreementLoss ?? 0;
  }

  /** Scores again, at a higher precision, those of the languages for which the metric offers one. */
  async refine(metric: string, fields: readonly Field[]): Promise<void> {
    for (const pass of [...this.#passes]) {
      const due = fields.filter((field) => this.#latest(metric, field) === pass);
      if (pass.finer && due.length > 0) await this.#run(metric, due, pass.finer);
    }
  }

  wasRefined(metric: string, field: Field): boolean {
    return this.#passesOf(metric).filter(({ fields }) => fields.includes(field)).length > 1;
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

  #latest(metric: string, field: Field): Pass | undefined {
    return this.#passesOf(metric).findLast(({ fields }) => fields.includes(field));
  }

  async #run(metric: string, fields: readonly Field[], model: Pick<Metric, "score">): Promise<void> {
    const { values, ...account } = await model.score(uniquePairs(fields), this.#options);
    let next = 0;
    for (const field of fields) {
      const scores = new Float64Array(field.rows.length).fill(Number.NaN);
      field.firstCopy!.forEach((first, cell) => {
        if (field.states[cell] !== MISSING) scores[cell] = first === cell ? values[next++]! : scores[first]!;
      });
      field.scores.set(metric, scores);
    }
    this.#passes.push({ ...account, metric, fields });
  }
}

function uniquePairs(fields: readonly Field[]): TextPair[] {
  const pairs: TextPair[] = [];
  for (const { firstCopy, states, sources, translations, solutions } of fields) {
    firstCopy!.forEach((first, cell) => {
      if (first !== cell || states[cell] === MISSING) return;
      pairs.push({ source: sources![Math.floor(cell / solutions.length)]!, translation: translations![cell]! });
    });
  }
  return pairs;
}
