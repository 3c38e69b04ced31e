import { z } from "zod";
import { LingrankError } from "../errors.js";
import { modelColumn } from "../formats/table/column-names.js";
import type { TranslationSource } from "../formats/translations/types.js";
import { describeMetric, REFERENCE_FREE_METRICS } from "../metrics/registry.js";
import type { Plan } from "../record/plan.js";
import type { ScoredRow, ScoreRecord, UsedMetric } from "../record/score.js";
import type { SolutionGrid } from "./input/grid.js";
import { checkArguments, type InputOptions, type TranslationInput } from "./input/read.js";
import { referenceOf } from "./input/references.js";
import { openScoredInput } from "./input/scored-input.js";

export interface ScoreOptions extends InputOptions {
  /** Metric ids or sentence-transformers models. Default: `comet-kiwi` and `metricx`. */
  metrics?: readonly string[];
}

export const SCORE_OPTIONS = { metrics: z.array(z.string()) };

async function prepare(input: TranslationSource, options: ScoreOptions) {
  checkArguments(input, options, SCORE_OPTIONS);
  const ids = options.metrics ?? ["comet-kiwi", "metricx"];
  const specs = ids.map((id) => describeMetric(id, options.models));
  const scored = await openScoredInput(input, [...new Set([...REFERENCE_FREE_METRICS, ...ids])], {
    ...options,
    judges: true,
    passesOn: true,
  });
  const { grids, importedAs, warnings } = scored.input;
  const bare = grids.find(({ translations }) => translations === null);
  if (bare)
    throw new LingrankError(
      "bad-input",
      `${scored.input.name} has no source and translation texts to score for ${bare.id}.`,
    );
  for (const id of ids) {
    if (importedAs.delete(id)) warnings.push(`The input's own ${id} scores are replaced.`);
    for (const { scores } of grids) scores.delete(id);
  }
  return { scored, specs };
}

/** Scores every translation with the given metrics. The input's other columns, and its tags, are passed on. */
export async function scoreTranslations(input: TranslationSource, options: ScoreOptions = {}): Promise<ScoreRecord> {
  const { scored, specs } = await prepare(input, options);
  await scored.complete(specs);
  const { grids, importedAs } = scored.input;
  const metrics = scored.used([...[...importedAs.keys()].map((id) => describeMetric(id, options.models)), ...specs]);
  passOnContext(scored.input, metrics, options);
  return { ...scored.header("score", metrics), input: scored.input.name, metrics, rows: inInputOrder(grids, metrics) };
}

/** What `scoreTranslations` would download, compute and send. */
export async function planScore(input: TranslationSource, options: ScoreOptions = {}): Promise<Plan> {
  const { scored, specs } = await prepare(input, options);
  return scored.plan(specs);
}

/** Adds what `translations` needs of the input and no row holds: the references, and the versions of imported scores. */
function passOnContext(
  { grids, whole }: TranslationInput,
  metrics: readonly UsedMetric[],
  options: ScoreOptions,
): void {
  const others = metrics.filter(({ id, model }) => model !== describeMetric(id, options.models).model);
  const models = Object.fromEntries(others.map(({ id, model }) => [modelColumn(id), model]));
  for (const { id, segments, solutions, passedOn } of grids) {
    const { texts } = referenceOf(whole.get(id)!, solutions, options.exclude);
    passedOn!.forEach((cells, cell) => {
      const reference = texts.get(segments[Math.floor(cell / solutions.length)]!);
      passedOn![cell] = { ...(reference && { reference }), ...cells, ...models };
    });
  }
}

/** The input's other columns, each with its title in the output, where it must not pass for one of ours. */
function passedTitles(grids: readonly SolutionGrid[], metrics: readonly UsedMetric[]): [string, string][] {
  const ours = ["language", "segment", "solution", "source", "translation", "document", ...metrics.map(({ id }) => id)];
  const titles = new Set<string>();
  for (const { passedOn } of grids) for (const cells of passedOn!) for (const title in cells) titles.add(title);
  return Array.from(titles, (title) => [title, ours.includes(title) || title in {} ? `${title} (input)` : title]);
}

function inInputOrder(grids: readonly SolutionGrid[], metrics: readonly UsedMetric[]): ScoredRow[] {
  const placed: { place: number; row: ScoredRow }[] = [];
  const hasDocuments = grids.some(({ documents }) => documents !== null);
  const titles = passedTitles(grids, metrics);
  for (const { id: language, segments, documents, solutions, rows, sources, translations, scores, passedOn } of grids) {
    rows.forEach((place, cell) => {
      if (place < 0) return;
      const segment = Math.floor(cell / solutions.length);
      const row: ScoredRow = {
        language,
        segment: segments[segment]!,
        solution: solutions[cell % solutions.length]!,
        source: sources![segment]!,
        translation: translations![cell]!,
      };
      for (const { id: metric } of metrics) {
        const score = scores.get(metric)?.[cell] ?? Number.NaN;
        row[metric] = Number.isNaN(score) ? null : score;
      }
      if (hasDocuments) row.document = documents?.[segment] ?? "";
      for (const [title, own] of titles) row[own] = passedOn![cell]?.[title] ?? "";
      placed.push({ place, row });
    });
  }
  return placed.sort((a, b) => a.place - b.place).map(({ row }) => row);
}
