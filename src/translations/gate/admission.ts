// What each pair of metrics may say in a language: a ranking, the differences that both confirm, or nothing.

import { describeLanguage } from "../../catalog/describe.js";
import { isUnlisted } from "../../metrics/coverage.js";
import { kindByName } from "../../metrics/registry.js";
import type { QualifiedBy } from "../../record/translations.js";
import { MIN_OBSERVATIONS } from "../../stats/samples.js";
import { distinctSolutions, type SolutionGrid, VALID } from "../input/grid.js";
import type { ScoredInput } from "../input/scored-input.js";
import { FEWEST_TRANSLATIONS, segmentCorrelation } from "./agreement.js";
import type { GatePair } from "./pairs.js";
import { agreesNoMoreThan, decidesAgainst, type Standings, sourceLanguageOf } from "./standings.js";
import { FEWEST_SEGMENTS, type GateResult, pairScores } from "./verdict.js";

export interface Admission {
  pair: GatePair;
  /** Null where the language has not qualified, and the pair may only confirm differences. */
  by: QualifiedBy | null;
}

/** Whether a model's makers list their languages, and leave out the source's or the target's. */
export function isUnlistedIn(grid: SolutionGrid, model: string): boolean {
  return [describeLanguage(grid.id).code, sourceLanguageOf(grid)].some(
    (code) => code !== null && isUnlisted(model, code),
  );
}

/** How many segments the gate could use, whatever the scores. */
export function usableSegments({ segments, solutions, states, firstCopy }: SolutionGrid): number {
  const isUnique = (cell: number) => states[cell] === VALID && (firstCopy?.[cell] ?? cell) === cell;
  return segments.filter(
    (_, segment) =>
      solutions.filter((_, solution) => isUnique(segment * solutions.length + solution)).length >= FEWEST_TRANSLATIONS,
  ).length;
}

const FAINT_AGREEMENT = 0.2;
const LEAST_CORRELATION = 0.1;

export class Admissions {
  constructor(
    readonly standings: Standings,
    private readonly scored: ScoredInput,
  ) {}

  /** Whether scoring a language could lead to an answer. */
  couldAnswer(grid: SolutionGrid, pair: GatePair): boolean {
    const hasRivals = distinctSolutions(grid).length > 1;
    // Without a minimum there is no gate to pass, and each metric's means are the answer at the least.
    if (pair.threshold === null) return hasRivals;
    return hasRivals && (this.#withoutOwnField(grid, pair) !== null || usableSegments(grid) >= FEWEST_SEGMENTS);
  }

  of(grid: SolutionGrid, { pair, result }: GateResult): Admission | null {
    if (result.verdict === "agrees") return { pair, by: "this-run" };
    if (result.verdict === "not-run" || decidesAgainst(result, grid.solutions.length)) return null;
    return this.looksBroken(grid, { pair, result }) ? null : this.#withoutOwnField(grid, pair);
  }

  /** Noise with a level for each solution agrees a little by luck, or a lot among three, but never on which segments are hard. */
  looksBroken(grid: SolutionGrid, { pair, result }: Pick<GateResult, "pair" | "result">): boolean {
    if (result.verdict === "not-run") return false;
    if (agreesNoMoreThan(0, result)) return true;
    const isRenamed = pair.metrics.some((spec) => {
      const model = this.scored.modelOf(spec);
      return model !== spec.model && kindByName(model) === undefined;
    });
    if (!isRenamed && !agreesNoMoreThan(FAINT_AGREEMENT, result)) return false;
    return (segmentCorrelation(grid, pairScores(grid, pair)!) ?? 0) < LEAST_CORRELATION;
  }

  /** A ranking comes before confirmed differences, quality metrics before embeddings, and the run's own field first. */
  best(grid: SolutionGrid, gates: readonly GateResult[]): Admission | null {
    const merit = ({ pair, by }: Admission) =>
      (by ? 4 : 0) + (pair.kind === "quality" ? 2 : 0) + (by === "this-run" ? 1 : 0);
    return gates.flatMap((gate) => this.of(grid, gate) ?? []).sort((a, b) => merit(b) - merit(a))[0] ?? null;
  }

  #withoutOwnField(grid: SolutionGrid, pair: GatePair): Admission | null {
    if (grid.solutions.length < 2 || grid.segments.length < MIN_OBSERVATIONS) return null;
    const standing = this.standings(grid, pair);
    if (standing) return standing.qualifies ? { pair, by: standing.by } : null;
    const isCovered = !pair.metrics.some((spec) => isUnlistedIn(grid, this.scored.modelOf(spec)));
    return pair.kind === "quality" && isCovered ? { pair, by: null } : null;
  }
}
