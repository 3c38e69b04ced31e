import { loadProducts } from "../engine/runtime/products.js";
import type { CachedWork } from "../jobs/model-run.js";
import { inputBytes } from "../jobs/split.js";
import { counted } from "../present/format.js";
import type { Geometry, LanguagesRecord, RankingScore } from "../record/languages.js";
import { sum } from "../stats/descriptive.js";
import { estimate } from "../stats/samples.js";
import { GroupScorer, type LanguagesRun } from "./group-scorer.js";
import { type GroupInput, groupTexts, type LanguageInput } from "./input.js";
import { type ScoredGroups, TESTED_VALUES } from "./per-pair.js";
import type { GroupResult } from "./scores/group.js";
import type { Shape } from "./scores/states.js";

/** How many languages go through their groups side by side, where they cannot go one after another. */
const WAVE = 16;

export interface LanguageScores extends ScoredGroups {
  geometry: Geometry | null;
}

/** Scores the groups that the cache lacks and `within` needs, and measures each language's geometry. */
export async function scoreLanguages(
  run: LanguagesRun,
  shape: Shape,
  inputs: readonly LanguageInput[],
  settings: Pick<LanguagesRecord["settings"], "by" | "within" | "components">,
): Promise<LanguageScores[]> {
  const scorer = new GroupScorer(run, shape);
  const scored = new Map<LanguageInput, LanguageScores>();
  let concluding = Promise.resolve();
  let stopped = false;
  const conclude = ({ language, results }: LanguageProgress) => {
    concluding = concluding.then(async () => {
      if (stopped) return;
      run.options.signal?.throwIfAborted();
      const geometry = await scorer.geometry(language.units.slice(0, results.length), settings.components);
      scored.set(language, { language, results, geometry });
    });
    // The failure is raised below, once the workers are done.
    concluding.catch(() => {});
  };
  try {
    const languages = inputs.map((language) => new LanguageProgress(language, settings, conclude));
    await run.cached(groupWork(scorer, languages, settings.within !== null));
  } catch (error) {
    stopped = true;
    throw error;
  } finally {
    await concluding;
  }
  return inputs.map((language) => scored.get(language)!);
}

function groupWork(
  scorer: GroupScorer,
  languages: readonly LanguageProgress[],
  stopsEarly: boolean,
): CachedWork<string, GroupInput, GroupResult> {
  const byLanguage = new Map(languages.map((progress) => [progress.language, progress]));
  const progressOf = (unit: GroupInput) => byLanguage.get(unit.language)!;
  const items = languages.flatMap(({ language }) => language.units);
  /** By the hash of a shared baseline, the first unit that needs it, and so does that work too. */
  const firstUsers = new Map<string, GroupInput>();
  return {
    items,
    key: ({ hash }) => ["scores", hash],
    inputs: groupTexts,
    bytes: (unit) => unit.bytes + (firstUsers.get(unit.baselineHash) === unit ? inputBytes(unit.baseline) : 0),
    label: counted(languages.length, "language"),
    workersPerItem: 4,
    order() {
      const open = languages.filter(({ finished }) => !finished);
      // One language after another lets the geometry of each be worked out while the model scores the next.
      const rereadsBaselines = open.some(
        ({ language }) => language.sharesBaseline && language.units.length > scorer.baselinesHeld,
      );
      const units = orderUnits(open, stopsEarly || rereadsBaselines ? WAVE : 1);
      for (const unit of units.toReversed()) if (unit.language.sharesBaseline) firstUsers.set(unit.baselineHash, unit);
      return units;
    },
    warmUp: loadProducts,
    earlyStop: stopsEarly
      ? {
          sequenceOf: progressOf,
          isNeeded: (unit) => !progressOf(unit).finished,
          isLikely: (unit) => unit.index < progressOf(unit).expected,
        }
      : undefined,
    compute: ([unit]) => scorer.compute(unit!),
    onValue: (result, index) => progressOf(items[index]!).add(items[index]!, result),
  };
}

/** Wave by wave, group by group, and the longest first, so that the workers end together on short units. */
function orderUnits(languages: readonly LanguageProgress[], wave: number): GroupInput[] {
  const longestFirst = languages.toSorted((a, b) => b.bytesLeft - a.bytesLeft);
  const waves = Math.ceil(languages.length / wave);
  return longestFirst
    .flatMap((progress, place) =>
      progress.missing.map((unit) => ({ unit, wave: Math.floor((place * waves) / languages.length) })),
    )
    .sort((a, b) => a.wave - b.wave || a.unit.index - b.unit.index || b.unit.bytes - a.unit.bytes)
    .map(({ unit }) => unit);
}

/** One language's way through its groups. With `within` it stops at the first prefix that is precise enough. */
export class LanguageProgress {
  /** The results of the groups so far, in order and without gaps. */
  readonly results: GroupResult[] = [];
  /** How many groups the language will probably take. */
  expected: number;
  /** By group, in whatever order they came: from the cache, then from the workers. */
  readonly #known: (GroupResult | undefined)[] = [];

  constructor(
    readonly language: LanguageInput,
    private readonly stop: { by: RankingScore; within: number | null },
    private readonly onFinished: (progress: LanguageProgress) => void,
  ) {
    this.expected = language.units.length;
    if (this.finished) onFinished(this);
  }

  get finished(): boolean {
    return this.results.length >= this.expected;
  }

  /** The units that may still have to be computed. */
  get missing(): GroupInput[] {
    return this.language.units.filter((unit) => !this.#known[unit.index]);
  }

  get bytesLeft(): number {
    return sum(this.missing.map((unit) => (unit.index < this.expected ? unit.bytes : 0)));
  }

  add(unit: GroupInput, result: GroupResult): void {
    const { by, within } = this.stop;
    this.#known[unit.index] = result;
    while (!this.finished && this.#known[this.results.length]) {
      const count = this.results.push(this.#known[this.results.length]!);
      if (within !== null) {
        const ratio = halfWidth(this, by) / within;
        this.expected = Math.min(this.language.units.length, ratio <= 1 ? count : Math.ceil(count * ratio ** 2));
      }
      if (this.finished) this.onFinished(this);
    }
  }
}

/** How far the score's interval reaches to either side, after these groups. */
function halfWidth(scored: ScoredGroups, score: RankingScore): number {
  const found = estimate(TESTED_VALUES[score](scored));
  return found?.high == null ? Number.POSITIVE_INFINITY : found.high - found.value;
}
