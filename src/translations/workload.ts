import { importedModel, type MetricSpec } from "../metrics/registry.js";
import { RECORD_FORMAT, type Timing } from "../record/common.js";
import type { Plan, PlanStep } from "../record/plan.js";
import type { ScoreRecord, UsedMetric } from "../record/score.js";
import { counted } from "../units.js";
import { VERSION } from "../version.js";
import { type Field, hasScores } from "./field.js";
import { type Input, type InputOptions, readInput } from "./input.js";
import { Scorer } from "./scorer.js";
import { SAMPLE_SEED } from "./select.js";

/** The languages that have texts and no scores of the metric yet. */
export const lacking = (fields: readonly Field[], metric: string): Field[] =>
  fields.filter((field) => field.translations !== null && field.rows.length > 0 && !hasScores(field, metric));

const distinctMetrics = (specs: readonly MetricSpec[]) => [...new Map(specs.map((spec) => [spec.id, spec])).values()];

/** An input and the scoring done on it: what `translations`, `score` and `calibrate` have in common. */
export class Workload {
  readonly scorer: Scorer;
  readonly #readSeconds: number;

  constructor(
    readonly input: Input,
    private readonly options: InputOptions,
    private readonly started: number,
  ) {
    this.scorer = new Scorer(options);
    this.#readSeconds = (performance.now() - started) / 1000;
  }

  /** Computes the scores that the input does not bring. */
  async complete(specs: readonly MetricSpec[], fields = this.input.fields): Promise<void> {
    // Paid services come first, so that a missing key does not end a run after hours of scoring.
    const ordered = distinctMetrics(specs).sort((a, b) => Number(b.remote ?? 0) - Number(a.remote ?? 0));
    for (const spec of ordered) await this.scorer.score(spec, lacking(fields, spec.id));
  }

  async plan(specs: readonly MetricSpec[], fields = this.input.fields): Promise<Plan> {
    const steps: PlanStep[] = [];
    for (const spec of distinctMetrics(specs)) {
      const due = lacking(fields, spec.id);
      if (due.length > 0) steps.push(await this.scorer.plan(spec, due));
    }
    const solutions = new Set(fields.flatMap((field) => field.solutions)).size;
    const translations = fields.reduce((sum, { rows }) => sum + rows.filter((row) => row >= 0).length, 0);
    const size = `${counted(fields.length, "language")}, ${counted(solutions, "solution")}, ${counted(translations, "translation")}`;
    const summary = steps.length > 0 ? size : `${size}; nothing needs scoring`;
    return { format: RECORD_FORMAT, kind: "plan", summary, steps, warnings: this.input.warnings };
  }

  /** The metrics among `specs` that have scores, each with the model that those came from. */
  used(specs: readonly MetricSpec[]): UsedMetric[] {
    return distinctMetrics(specs)
      .filter(({ id }) => this.input.fields.some((field) => hasScores(field, id)))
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
      `seed:${SAMPLE_SEED}`,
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
export async function openWorkload(
  input: string,
  metrics: readonly string[],
  options: InputOptions,
): Promise<Workload> {
  const started = performance.now();
  return new Workload(await readInput(input, metrics, options), options, started);
}
