import { FAULT_KINDS, type FaultKind, type FaultySegment, type SolutionFaults } from "../../record/translations.js";
import { COPIED, EMPTY, MISSING, type SolutionGrid, VALID } from "../input/grid.js";

/** ISO 15924 codes that name a variant or a mixture, which Unicode's script property does not know. */
const UNICODE_SCRIPTS: Record<string, string[]> = {
  Hans: ["Hani"],
  Hant: ["Hani"],
  Jpan: ["Hani", "Hira", "Kana"],
  Kore: ["Hang", "Hani"],
  Aran: ["Arab"],
};
/** Low, because names and terms in Latin letters can fill most of a short Chinese sentence. */
const LEAST_SHARE_IN_SCRIPT = 0.2;

/** A sparse input can have millions. */
const MOST_GAPS_LISTED = 10_000;

/** Each solution's counts, and the faulty translations of those that are shown. `metrics` are those that should have scored them. */
export function findFaults(
  grid: SolutionGrid,
  script: string | null,
  metrics: readonly string[],
  isShown: (solution: string) => boolean,
) {
  const { states, solutions, segments, sources, translations } = grid;
  const wrongScript = markWrongScript(grid, script);
  const scores = metrics.map((id) => grid.scores.get(id)!);
  const counted = (counts: Uint8Array | null) =>
    counts && ((cell: number) => states[cell] === VALID && counts[cell]! > 0);
  const tests: Record<FaultKind, ((cell: number) => boolean) | null> = {
    missing: (cell) => states[cell] === MISSING,
    empty: translations && ((cell) => states[cell] === EMPTY),
    copied: translations && ((cell) => states[cell] === COPIED),
    lostPlaceholders: counted(grid.lostPlaceholders),
    addedPlaceholders: counted(grid.addedPlaceholders),
    brokenMessages: counted(grid.brokenMessages),
    wrongScript: wrongScript && ((cell) => wrongScript[cell] === 1),
    unscored: (cell) => states[cell] === VALID && scores.some((own) => Number.isNaN(own[cell])),
  };
  const counts = solutions.map((solution) => ({ solution }) as SolutionFaults);
  const listed: FaultySegment[] = [];
  for (const kind of FAULT_KINDS) {
    const test = tests[kind];
    for (const count of counts) Object.assign(count, { [kind]: test && 0 });
    const most = listed.length + (kind === "missing" || kind === "unscored" ? MOST_GAPS_LISTED : states.length);
    for (let cell = 0; test && cell < states.length; cell++) {
      if (!test(cell)) continue;
      const [count, segment] = [counts[cell % solutions.length]!, Math.floor(cell / solutions.length)];
      count[kind]!++;
      if (listed.length === most || !isShown(count.solution)) continue;
      const texts = { source: sources?.[segment] ?? null, translation: translations?.[cell] ?? null };
      listed.push({ solution: count.solution, segment: segments[segment]!, kind, ...texts });
    }
  }
  return { counts, listed };
}

/** Marks output that is not in the language's script, in segments where most solutions do use that script. */
function markWrongScript(
  { sources, translations, states, solutions }: SolutionGrid,
  script: string | null,
): Uint8Array | null {
  const otherLetters = script === null ? null : lettersOutside(script);
  if (translations === null || otherLetters === null) return null;
  const marks = new Uint8Array(states.length);
  for (let start = 0; start < states.length; start += solutions.length) {
    let valid = 0;
    let wrong = 0;
    for (let cell = start; cell < start + solutions.length; cell++) {
      if (states[cell] !== VALID) continue;
      const text = translations[cell]!;
      // A valid copy of the source is a name.
      const others =
        text.trim() === sources?.[start / solutions.length]?.trim() ? 0 : matchedLength(text, otherLetters);
      marks[cell] = Number(others > 0 && others > (1 - LEAST_SHARE_IN_SCRIPT) * matchedLength(text, /\p{L}+/gu));
      valid++;
      wrong += marks[cell]!;
    }
    if (wrong * 2 > valid) marks.fill(0, start, start + solutions.length);
  }
  return marks;
}

const matchedLength = (text: string, pattern: RegExp): number => text.length - text.replace(pattern, "").length;

/** Null for a script that Unicode does not encode. */
function lettersOutside(script: string): RegExp | null {
  const own = (UNICODE_SCRIPTS[script] ?? [script]).map((code) => `\\p{Script_Extensions=${code}}`).join("");
  try {
    return new RegExp(`[^\\P{L}${own}]+`, "gu");
  } catch {
    return null;
  }
}
