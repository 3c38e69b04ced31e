import type { Control } from "../control.js";
import type { Geometry, LanguagesRecord } from "../record/languages.js";
import { sum } from "../stats/descriptive.js";
import { counted } from "../units.js";
import type { GroupResult } from "./score-group.js";
import type { Scorer } from "./scorer.js";
import type { Subject, Unit } from "./subjects.js";
import { Track } from "./track.js";

/** How many languages go through their groups side by side, where they cannot go one after another. */
const WAVE = 16;

export interface Outcome {
  subject: Subject;
  results: GroupResult[];
  geometry: Geometry | null;
}

interface Hooks extends Control {
  /** Called once before the first unit is computed, and not at all if everything is cached. */
  beforeScoring(missing: Unit[]): Promise<void>;
}

export async function scoreSubjects(
  scorer: Scorer,
  subjects: readonly Subject[],
  settings: Pick<LanguagesRecord["settings"], "by" | "within" | "components">,
  hooks: Hooks,
): Promise<Outcome[]> {
  const tracks = new Map<Subject, Track>();
  for (const subject of subjects) tracks.set(subject, new Track(subject, await scorer.cached(subject.units), settings));

  const outcomes = new Map<Subject, Outcome>();
  let concluding = Promise.resolve();
  let stopped = false;
  const conclude = ({ subject, results }: Track) => {
    concluding = concluding.then(async () => {
      if (stopped) return;
      hooks.signal?.throwIfAborted();
      const geometry = await scorer.geometry(subject.units.slice(0, results.length), settings.components);
      outcomes.set(subject, { subject, results, geometry });
    });
    // The failure is raised below, once the workers are done.
    concluding.catch(() => {});
  };

  try {
    for (const track of tracks.values()) if (track.finished) conclude(track);
    await computeMissing(scorer, tracks, settings.within !== null, hooks, conclude);
  } catch (error) {
    stopped = true;
    throw error;
  } finally {
    await concluding;
  }
  return subjects.map((subject) => outcomes.get(subject)!);
}

async function computeMissing(
  scorer: Scorer,
  tracks: ReadonlyMap<Subject, Track>,
  oneGroupAtATime: boolean,
  hooks: Hooks,
  onFinished: (track: Track) => void,
): Promise<void> {
  const open = [...tracks.values()].filter((track) => !track.finished);
  if (open.length === 0) return;
  // One language after another lets the geometry of each be worked out while the model scores the next.
  const rereadsBaselines = open.some(
    ({ subject }) => subject.sharesBaseline && subject.units.length > scorer.baselinesHeld,
  );
  const units = orderUnits(open, oneGroupAtATime || rereadsBaselines ? WAVE : 1);
  await hooks.beforeScoring(units);

  // A shared baseline is extra work for the first unit that needs it. With `within`, few of them will be needed.
  const sharing = oneGroupAtATime ? [] : units.filter((unit) => unit.subject.sharesBaseline);
  const baselines = new Map(sharing.map((unit) => [unit.baselineHash, unit.baseline]));
  const baselineBytes = new Map(Array.from(baselines, ([hash, texts]) => [hash, Buffer.byteLength(texts.join())]));
  let done = 0;
  const label = counted(open.length, "language");
  const report = () => {
    const total = done + sum([...baselineBytes.values(), ...open.map((track) => track.bytesLeft)]);
    hooks.onProgress?.({ type: "progress", phase: "score", label, done, total });
  };
  async function compute(unit: Unit, earlier?: Promise<void>): Promise<void> {
    await earlier;
    const track = tracks.get(unit.subject)!;
    if (track.finished) return;
    track.add(unit, (await scorer.score(unit)).result);
    if (track.finished) onFinished(track);
    done += unit.bytes + (baselineBytes.get(unit.baselineHash) ?? 0);
    baselineBytes.delete(unit.baselineHash);
    report();
  }

  report();
  const latest = new Map<Subject, Promise<void>>();
  await scorer.runner.each(units, (unit) => {
    const computing = compute(unit, oneGroupAtATime ? latest.get(unit.subject) : undefined);
    latest.set(unit.subject, computing);
    return computing;
  });
}

/** Wave by wave, group by group, and the longest first, so that the workers end together on short units. */
function orderUnits(tracks: readonly Track[], wave: number): Unit[] {
  const longestFirst = tracks.toSorted((a, b) => b.bytesLeft - a.bytesLeft);
  const waves = Math.ceil(tracks.length / wave);
  return longestFirst
    .flatMap((track, place) =>
      track.missing.map((unit) => ({ unit, wave: Math.floor((place * waves) / tracks.length) })),
    )
    .sort((a, b) => a.wave - b.wave || a.unit.index - b.unit.index || b.unit.bytes - a.unit.bytes)
    .map(({ unit }) => unit);
}
