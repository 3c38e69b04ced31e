// How a pair of metrics fared in a language on a wider field than this run's.

import { isoCode, usualCode } from "../../catalog/codes.js";
import { describeLanguage } from "../../catalog/describe.js";
import { LingrankError } from "../../errors.js";
import { baseModel, describeMetric, kindByName } from "../../metrics/registry.js";
import { joined } from "../../present/format.js";
import type { PairResult, QualifiedBy, TranslationsRecord } from "../../record/translations.js";
import { loadRun } from "../../runs/load.js";
import type { SolutionGrid } from "../input/grid.js";
import type { ScoredInput } from "../input/scored-input.js";
import type { GatePair } from "./pairs.js";
import { clearance } from "./verdict.js";

export interface PairStanding {
  qualifies: boolean;
  by: Exclude<QualifiedBy, "this-run">;
}

/** Null where nothing is known. */
export type Standings = (grid: SolutionGrid, pair: GatePair) => PairStanding | null;

/** `published`, `none`, or an earlier run: its record, file or folder. */
export type Evidence = string | TranslationsRecord;

export const REFERENCE_LANGUAGES = "de fr es it pt nl ru pl cs sv tr ar zh ja ko hi".split(" ");
/** Out of English, for the `quality` pair. docs/translations-method.md gives the sources. */
const PUBLISHED = {
  for: [...REFERENCE_LANGUAGES, ..."bs sq be fy gl lo gd sr su bn el fa id kn lt mr ro th vi".split(" ")],
  against: "gu hr xh tk ug".split(" "),
};
/** Other versions of the two metrics share their standings, as they do their minimum. */
const PUBLISHED_FOR: Record<string, RegExp> = { "comet-kiwi": /kiwi/i, metricx: /metricx/i };
const SECOND_SCRIPTS: Record<string, string> = { sr: "Latn", zh: "Hant", ko: "Hang" };

const WIDE_FIELD = 50;
const MANY_SEGMENTS = 100;

/** Whether so many segments leave the agreement at or under `level`, for all that they show. */
export const agreesNoMoreThan = (level: number, { segments, agreement }: PairResult): boolean =>
  segments >= MANY_SEGMENTS && agreement!.low! <= level;

/** Whether a field that did not pass is wide enough to speak for its language, or shows no agreement at all. */
export function decidesAgainst(result: PairResult, solutions: number): boolean {
  if (result.verdict === "agrees" || result.verdict === "not-run") return false;
  return (solutions >= WIDE_FIELD && result.minimum !== null) || agreesNoMoreThan(0, result);
}

export async function readStandings(
  evidence: Evidence,
  pairs: readonly GatePair[],
  scored: ScoredInput,
): Promise<Standings> {
  if (evidence === "none") return () => null;
  if (evidence === "published")
    return (grid, pair) => (pairs.includes(pair) && isPublished(pair, scored) ? publishedStanding(grid) : null);
  return earlierStandings(
    typeof evidence === "string" ? await loadRun(evidence, ["translations"]) : evidence,
    pairs,
    scored,
  );
}

function isPublished({ metrics }: GatePair, scored: ScoredInput): boolean {
  return metrics.every((spec) => {
    if (!Object.hasOwn(PUBLISHED_FOR, spec.id) || baseModel(spec.model) !== describeMetric(spec.id).model) return false;
    const model = scored.modelOf(spec);
    // A column whose name tells nothing is taken as declared.
    return PUBLISHED_FOR[spec.id]!.test(model) || kindByName(model) === undefined;
  });
}

const plainCode = (code: string) => usualCode(isoCode(code) ?? code);

/** Of the letters in English news, under a thousandth are outside ASCII. */
const MOST_FOREIGN_LETTERS = 0.01;

/** ISO 639-3 where the input states it. Else English, unless the letters show that it is not: then null. */
export function sourceLanguageOf({ id, sourceLanguage, sources }: SolutionGrid): string | null {
  const stated = describeLanguage(id).pair?.source.code ?? (sourceLanguage && describeLanguage(sourceLanguage).code);
  if (stated) return stated;
  const letters = (sources ?? [])
    .slice(0, 1000)
    .map((source) => source.slice(0, 200))
    .join("")
    .replace(/\P{L}+/gu, "");
  return letters.replace(/[a-z]+/gi, "").length > MOST_FOREIGN_LETTERS * letters.length ? null : "eng";
}

function publishedStanding(grid: SolutionGrid): PairStanding | null {
  const { code, script } = describeLanguage(grid.id);
  if (code === null || sourceLanguageOf(grid) !== "eng") return null;
  const isIt = (listed: string) =>
    plainCode(listed) === plainCode(code) && [describeLanguage(listed).script, SECOND_SCRIPTS[listed]].includes(script);
  if (PUBLISHED.for.some(isIt)) return { qualifies: true, by: "published" };
  return PUBLISHED.against.some(isIt) ? { qualifies: false, by: "published" } : null;
}

/** Regions share a standing, and scripts do not. */
function directionOf(id: string, source: string | null): string {
  const { code, script } = describeLanguage(id);
  return `${source && plainCode(source)} ${code ? plainCode(code) : id} ${script}`;
}

function earlierStandings(run: TranslationsRecord, pairs: readonly GatePair[], scored: ScoredInput): Standings {
  const modelsOf = (name: string) =>
    run.pairs[name]!.metrics.map((id) => run.metrics.find((used) => used.id === id)?.model ?? id);
  const key = (models: string[]) => models.map(baseModel).sort().join("\n");
  const ran = Object.keys(run.pairs).filter((name) => run.pairs[name]!.ran);
  const namesakeOf = ({ metrics }: GatePair) =>
    ran.find((name) => key(modelsOf(name)) === key(metrics.map((spec) => scored.modelOf(spec))));
  if (!pairs.some(namesakeOf)) {
    const theirs = ran.map((name) => joined(modelsOf(name))).join("; ") || "no metrics";
    const ours = pairs.map(({ metrics }) => joined(metrics.map((spec) => scored.modelOf(spec)))).join("; ");
    throw new LingrankError("bad-option", `The run in --evidence used ${theirs}, and says nothing about ${ours}.`);
  }
  return (grid, pair) => {
    const [name, direction] = [
      pairs.includes(pair) ? namesakeOf(pair) : undefined,
      directionOf(grid.id, sourceLanguageOf(grid)),
    ];
    const alike = run.languages.filter(({ id, sourceLanguage }) => {
      const source = sourceLanguage === undefined ? (describeLanguage(id).pair?.source.code ?? "eng") : sourceLanguage;
      return directionOf(id, source) === direction;
    });
    const same = alike.filter(({ id }) => id === grid.id);
    const standings = (same.length > 0 ? same : alike).flatMap(({ pairs, solutions }) => {
      const result = name === undefined ? undefined : pairs[name];
      if (result?.verdict === "agrees")
        return clearance({ ...result, minimum: pair.threshold?.minimum ?? result.minimum }) >= 0 ? true : [];
      return result && decidesAgainst(result, solutions.length) ? false : [];
    });
    return standings.length > 0 ? { qualifies: standings.every(Boolean), by: "earlier-run" } : null;
  };
}
