import type { Control } from "../options.js";
import { counted } from "../present/format.js";
import type { Geometry, LanguagesRecord, RankingScore } from "../record/languages.js";
import { sum } from "../stats/descriptive.js";
import { estimate } from "../stats/samples.js";
import type { GroupScorer } from "./group-scorer.js";
import type { GroupInput, LanguageInput } from "./input.js";
import type { GroupResult } from "./scores/group.js";

/** How many languages go through their groups side by side, where they cannot go one after another. */
const WAVE = 16;

export interface LanguageScores {
  language: LanguageInput;
  results: GroupResult[];
  geometry: Geometry | null;
}

interface Hooks extends Control {
  /** Called once before the first unit is computed, and not at all if everything is cached. */
  beforeScoring(missing: GroupInput[]): Promise<void>;
}

export async function scoreLanguages(
  scorer: GroupScorer,
  inputs: readonly LanguageInput[],
  settings: Pick<LanguagesRecord["settings"], "by" | "within" | "components">,
  hooks: Hooks,
): Promise<LanguageScores[]> {
  const progresses = new Map<LanguageInput, LanguageProgress>();
  for (const language of inputs)
    progresses.set(language, new LanguageProgress(language, await scorer.cached(language.units), settings));

  const scored = new Map<LanguageInput, LanguageScores>();
  let concluding = Promise.resolve();
  let stopped = false;
  const conclude = ({ language, results }: LanguageProgress) => {
    concluding = concluding.then(async () => {
      if (stopped) return;
      hooks.signal?.throwIfAborted();
      const geometry = await scorer.geometry(language.units.slice(0, results.length), settings.components);
      scored.set(language, { language, results, geometry });
    });
    // The failure is raised below, once the workers are done.
    concluding.catch(() => {});
  };

  try {
    for (const progress of progresses.values()) if (progress.finished) conclude(progress);
    await computeMissing(scorer, progresses, settings.within !== null, hooks, conclude);
  } catch (error) {
    stopped = true;
    throw error;
  } finally {
    await concluding;
  }
  return inputs.map((language) => scored.get(language)!);
}

async function computeMissing(
  scorer: GroupScorer,
  progresses: ReadonlyMap<LanguageInput, LanguageProgress>,
  oneGroupAtATime: boolean,
  hooks: Hooks,
  onFinished: (progress: LanguageProgress) => void,
): Promise<void> {
  const open = [...progresses.values()].filter((progress) => !progress.finished);
  if (open.length === 0) return;
  // One language after another lets the geometry of each be worked out while the model scores the next.
  const rereadsBaselines = open.some(
    ({ language }) => language.sharesBaseline && language.units.length > scorer.baselinesHeld,
  );
  const units = orderUnits(open, oneGroupAtATime || rereadsBaselines ? WAVE : 1);
  await hooks.beforeScoring(units);

  // A shared baseline is extra work for the first unit that needs it. With `within`, few of them will be needed.
  const sharing = oneGroupAtATime ? [] : units.filter((unit) => unit.language.sharesBaseline);
  const baselines = new Map(sharing.map((unit) => [unit.baselineHash, unit.baseline]));
  const baselineBytes = new Map(Array.from(baselines, ([hash, texts]) => [hash, Buffer.byteLength(texts.join())]));
  let done = 0;
  const label = counted(open.length, "language");
  const report = () => {
    const total = done + sum([...baselineBytes.values(), ...open.map((progress) => progress.bytesLeft)]);
    hooks.onProgress?.({ type: "progress", phase: "score", label, done, total });
  };
  async function compute(unit: GroupInput, earlier?: Promise<void>): Promise<void> {
    await earlier;
    const progress = progresses.get(unit.language)!;
    if (progress.finished) return;
    progress.add(unit, (await scorer.score(unit)).result);
    if (progress.finished) onFinished(progress);
    done += unit.bytes + (baselineBytes.get(unit.baselineHash) ?? 0);
    baselineBytes.delete(unit.baselineHash);
    report();
  }

  report();
  const latest = new Map<LanguageInput, Promise<void>>();
  await scorer.runner.each(units, (unit) => {
    const computing = compute(unit, oneGroupAtATime ? latest.get(unit.language) : undefined);
    latest.set(unit.language, computing);
    return computing;
  });
}

/** Wave by wave, group by group, and the longest first, so that the workers end together on short units. */
function orderUnits(progresses: readonly LanguageProgress[], wave: number): GroupInput[] {
  const longestFirst = progresses.toSorted((a, b) => b.bytesLeft - a.bytesLeft);
  const waves = Math.ceil(progresses.length / wave);
  return longestFirst
    .flatMap((progress, place) =>
      progress.missing.map((unit) => ({ unit, wave: Math.floor((place * waves) / progresses.length) })),
    )
    .sort((a, b) => a.wave - b.wave || a.unit.index - b.unit.index || b.unit.bytes - a.unit.bytes)
    .map(({ unit }) => unit);
}

/** One language's way through its groups. With `within` it stops at the first prefix that is precise enough. */
export class LanguageProgress {
  /** The results of the groups so far, in order and without gaps. */
  readonly results: GroupResult[] = [];
  /** How many groups the language will probably take. */
  #expected: number;

  constructor(
    readonly language: LanguageInput,
    /** By group, in whatever order they came: from the cache, then from the workers. */
    private readonly known: (GroupResult | undefined)[],
    private readonly stop: { by: RankingScore; within: number | null },
  ) {
    this.#expected = language.units.length;
    this.#advance();
  }

  get finished(): boolean {
    return this.results.length >= this.#expected;
  }

  /** The units that may still have to be computed. */
  get missing(): GroupInput[] {
    return this.finished ? [] : this.language.units.filter((unit) => !this.known[unit.index]);
  }

  get bytesLeft(): number {
    return this.missing.reduce((sum, unit) => sum + (unit.index < this.#expected ? unit.bytes : 0), 0);
  }

  add(unit: GroupInput, result: GroupResult): void {
    this.known[unit.index] = result;
    this.#advance();
  }

  #advance(): void {
    const { by, within } = this.stop;
    while (!this.finished && this.known[this.results.length]) {
      const count = this.results.push(this.known[this.results.length]!);
      if (within === null) continue;
      const ratio = halfWidth(this.results, by) / within;
      this.#expected = Math.min(this.language.units.length, ratio <= 1 ? count : Math.ceil(count * ratio ** 2));
    }
  }
}

/** Which of a group's per-pair values carry each score's uncertainty. */
const TESTED_VALUES = { alignment: "pseudoValues", similarity: "similarity" } as const;

/** How far the score's interval reaches to either side, after these groups. */
function halfWidth(results: readonly GroupResult[], score: RankingScore): number {
  const found = estimate(Float64Array.from(results.flatMap(({ scores }) => [...scores![TESTED_VALUES[score]]])));
  return found?.high == null ? Number.POSITIVE_INFINITY : found.high - found.value;
}
