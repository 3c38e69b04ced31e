import type { SolutionFaults } from "../../record/translations.js";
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

export function countFaults(grid: SolutionGrid, script: string | null): SolutionFaults[] {
  const { states, solutions, translations, lostPlaceholders } = grid;
  const wrongScript = markWrongScript(grid, script);
  return solutions.map((solution, first) => {
    const count = (isFault: (cell: number) => boolean) => {
      let faults = 0;
      for (let cell = first; cell < states.length; cell += solutions.length) if (isFault(cell)) faults++;
      return faults;
    };
    return {
      solution,
      missing: count((cell) => states[cell] === MISSING),
      empty: translations && count((cell) => states[cell] === EMPTY),
      copied: translations && count((cell) => states[cell] === COPIED),
      lostPlaceholders: lostPlaceholders && count((cell) => states[cell] === VALID && lostPlaceholders[cell]! > 0),
      wrongScript: wrongScript && count((cell) => wrongScript[cell] === 1),
    };
  });
}

/** Marks output that is not in the language's script, in segments where most solutions do use that script. */
function markWrongScript({ translations, states, solutions }: SolutionGrid, script: string | null): Uint8Array | null {
  const otherLetters = script === null ? null : lettersOutside(script);
  if (translations === null || otherLetters === null) return null;
  const marks = new Uint8Array(states.length);
  for (let start = 0; start < states.length; start += solutions.length) {
    let valid = 0;
    let wrong = 0;
    for (let cell = start; cell < start + solutions.length; cell++) {
      if (states[cell] !== VALID) continue;
      const text = translations[cell]!;
      const others = matchedLength(text, otherLetters);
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
