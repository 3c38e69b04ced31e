import type { Command } from "commander";
import { textColumn } from "../../present/columns.js";
import { counted } from "../../present/format.js";
import {
  FAULT_COLUMNS,
  FAULTS_TITLE,
  FEW_LANGUAGES,
  faultySolutions,
  GATE_COLUMNS,
  gateRows,
  groupColumns,
  HUMAN_COLUMNS,
  humanRows,
  idlePairs,
  isCoarse,
  languageGroups,
  leadersOf,
  pairsThatRan,
  RANKING_COLUMNS,
  rankedSentence,
  STANDING_COLUMNS,
  shownOverall,
  shownRanking,
} from "../../present/translations.js";
import {
  type GatedLanguage,
  type LanguageGroup,
  OUTCOMES,
  type TranslationsRecord,
} from "../../record/translations.js";
import { groupBy } from "../../stats/descriptive.js";
import {
  addInputOptions,
  addPairsOption,
  addRunOptions,
  parseAssignments,
  parseCount,
  parseList,
  type RunFlags,
} from "../options.js";
import { modelAction } from "../run.js";
import { plain, table } from "../terminal.js";

const collect = (path: string, earlier: string[] = []) => [...earlier, path];

export function define(command: Command): void {
  addPairsOption(command)
    .option("--thresholds <path>", "the minimums that `lingrank calibrate` saved")
    .option("--human <path>", "human ratings or filled review sheets: a file or folder; may be given again", collect)
    .option("--show <names>", "rank only these solutions; the whole field still decides the gate", parseList)
    .option("--rank-with <metric>", "order the solutions by this metric where a language qualifies")
    .option("--resources <language=level>", "set resource levels: sw=medium,is=high", parseAssignments)
    .option(
      "--top <count>",
      "solutions to print per language (default: all for up to 3 languages, else 5)",
      parseCount,
    );
  addRunOptions(addInputOptions(command)).action(
    modelAction((library) => [library.rankTranslations, library.planTranslations], render),
  );
}

const USUAL_TOP = 5;

function render(record: TranslationsRecord, { top, out }: RunFlags & { top?: number }): string {
  const { languages } = record;
  const isBrief = languages.length <= FEW_LANGUAGES;
  const shown = top ?? (isBrief ? Number.POSITIVE_INFINITY : USUAL_TOP);
  const sheets = languages.filter(({ review }) => review !== null).length;
  const overall = shownOverall(record).slice(0, top);
  return [
    headline(record),
    gateTable(record),
    ...languages.map((language) => languageSection(language, shown)),
    overall.length > 0 &&
      `Overall, from head-to-head results in the qualifying languages\n${table(Object.values(STANDING_COLUMNS), overall)}`,
    humanSection(languages),
    !isBrief && summarySection(record),
    sheets > 0 &&
      `${out ? `${plain(out)} holds` : "--out writes"} ${counted(sheets, "blind review sheet")}. ` +
        "Once speakers have filled in the ratings, --human ranks from them.",
    plain(record.signature),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function headline(record: TranslationsRecord): string {
  const idle = idlePairs(record).map((name) => `${name} (${record.pairs[name]!.metrics.join(" and ")})`);
  return plain(`${rankedSentence(record.languages)}.${idle.length > 0 ? ` Not run: ${idle.join(", ")}.` : ""}`);
}

function gateTable(record: TranslationsRecord): string {
  const ran = pairsThatRan(record);
  const rows = gateRows(record.languages).filter(({ pair }) => ran.includes(pair));
  type Row = (typeof rows)[number];
  const once = (title: string, text: (row: Row) => string) =>
    textColumn(title, (row: Row) => (row.pair === ran[0] ? text(row) : ""));
  const { pair, agreement, minimum, verdict, segments, betterHalf } = GATE_COLUMNS;
  const [language, outcome] = [once("Language", (row) => row.id), once("Outcome", (row) => row.outcome)];
  const columns = [language, pair, agreement, minimum, verdict, segments, betterHalf, outcome, once("Best", best)];
  return rows.length > 0 ? table(columns, rows) : "";
}

function best(language: GatedLanguage): string {
  if (language.ranking === null) return "cannot tell";
  const leaders = leadersOf(language);
  const several = isCoarse(language)
    ? `${leaders.length} share the lead`
    : `${leaders[0]} or ${leaders.length - 1} others`;
  const names = leaders.length <= 2 ? leaders.join(" or ") : several;
  return language.rankedBy?.kind === "human" ? `${names}, say people` : names;
}

function languageSection(language: GatedLanguage, top: number): string {
  const { id, name, explanation } = language;
  const lines = [plain(name === id ? id : `${id}: ${name}`), plain(explanation)];
  const ranking = shownRanking(language);
  const shown = ranking.slice(0, top);
  const { rank, solution, score } = RANKING_COLUMNS;
  if (shown.length > 0) lines.push(table([rank, solution, !isCoarse(language) && score], shown));
  if (shown.length < ranking.length) lines.push(`and ${ranking.length - shown.length} more (--top ${ranking.length})`);

  const faulty = faultySolutions([language]);
  const named = faulty.filter(
    (faults, index) => index < top || shown.some(({ solution }) => solution === faults.solution),
  );
  const columns = Object.values(FAULT_COLUMNS).filter(({ order }) => !order || named.some(order));
  if (named.length > 0) lines.push(`${FAULTS_TITLE}:`, table(columns, named));
  if (named.length < faulty.length) lines.push(`and in ${counted(faulty.length - named.length, "more solution")}`);
  return lines.join("\n");
}

function humanSection(languages: readonly GatedLanguage[]): string {
  const rows = languages.flatMap(({ id, human }) => (human ? humanRows(human).map((row) => ({ ...row, id })) : []));
  const columns = [textColumn("Language", ({ id }: { id: string }) => id), ...HUMAN_COLUMNS];
  return rows.length > 0 ? `Against people's ratings\n${table(columns, rows)}` : "";
}

/** Outcomes and agreement by kind of language, and which pair fell short where. */
function summarySection(record: TranslationsRecord): string {
  const { medianSolutions, shortfalls } = record.summary;
  const medians = OUTCOMES.flatMap((outcome) =>
    medianSolutions[outcome] === null ? [] : `${medianSolutions[outcome]} where the outcome is ${outcome}`,
  );
  const short = Array.from(
    groupBy(shortfalls, ({ pair }) => pair),
    ([pair, places]) =>
      plain(
        `The ${pair} pair falls short in ${places.map(({ language, verdict }) => `${language} (${verdict})`).join(", ")}.`,
      ),
  );
  return [
    ...languageGroups(record).map(([title, groups]) =>
      table([textColumn(title, ({ name }: LanguageGroup) => name), ...groupColumns(record)], groups),
    ),
    [`Median number of solutions: ${medians.join(", ")}.`, ...short].join("\n"),
  ].join("\n\n");
}
