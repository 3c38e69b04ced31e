import { textColumn } from "../present/columns.js";
import { answer, disputes, type Phrase, peoplesFindings, phraseText, segmentsWon } from "../present/findings.js";
import { counted, shortened } from "../present/format.js";
import { type Labelled, labelled } from "../present/labels.js";
import {
  comparisonColumns,
  differenceTitle,
  FAULT_COLUMNS,
  FAULTS_TITLE,
  FEW_LANGUAGES,
  faultySolutions,
  GATE_COLUMNS,
  gateRows,
  groupColumns,
  HUMAN_COLUMNS,
  hasAgreement,
  hasDifferences,
  humanRows,
  isCoarse,
  languageGroups,
  leadersOf,
  pairsThatRan,
  pairTitle,
  QUALIFIED_COLUMN,
  quotedScores,
  rankedSentence,
  STANDING_COLUMNS,
  shownLanguages,
  shownOverall,
  solutionColumns,
  solutionRows,
  unrankedWords,
  VERDICT_WORDS,
  worstSegments,
} from "../present/translations.js";
import {
  type GatedLanguage,
  type LanguageGroup,
  OUTCOMES,
  type SegmentPair,
  type TranslationsRecord,
} from "../record/translations.js";
import { groupBy } from "../stats/descriptive.js";
import type { RunFlags } from "./options.js";
import { ascii, plain, table } from "./terminal.js";

type Language = Labelled<GatedLanguage>;

const USUAL_TOP = 5;
const LONGEST_TEXT = 300;

const say = (phrase: Phrase) => plain(phraseText(phrase));
const ID_COLUMN = textColumn("Language", ({ id }: { id: string }) => id);

/** The answer first, then each language, then the checks behind them. */
export function renderTranslations(record: TranslationsRecord, { top, out }: RunFlags & { top?: number }): string {
  const languages = labelled(shownLanguages(record));
  const isBrief = languages.length <= FEW_LANGUAGES;
  const shown = top ?? (isBrief ? Number.POSITIVE_INFINITY : USUAL_TOP);
  const sheets = languages.filter(({ review }) => review !== null).length;
  const overall = shownOverall(record).slice(0, top);
  const opening = [
    ...(isBrief ? languages.map(openingSentences) : []),
    ...(languages.length > 1 ? [`${rankedSentence(languages)}.`] : []),
    ...disputes(languages, record).map(say),
  ];
  return [
    opening.join("\n"),
    !isBrief && table([ID_COLUMN, textColumn("Best", best), QUALIFIED_COLUMN], languages),
    ...languages.flatMap((language) => languageSections(record, language, shown, isBrief)),
    overall.length > 0 &&
      `Overall, from head-to-head results in the ranked languages\n${table(Object.values(STANDING_COLUMNS), overall)}`,
    humanSection(languages),
    ...pairsThatRan(record).map((pair) => gateSection(record, pair)),
    !isBrief && hasAgreement(record) && summarySection(record),
    sheets > 0 &&
      `${out ? `${plain(out)} holds` : "--out writes"} ${counted(sheets, "blind review sheet")}. ` +
        "Once speakers have filled in the ratings, pass them with --human.",
    plain(record.signature),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function openingSentences(language: Language): string {
  const [closest] = language.comparisons;
  return [
    `${say(answer(language))}.`,
    ...[closest ? [segmentsWon(closest)] : [], peoplesFindings(language)].flat().map(say),
  ].join(" ");
}

function best(language: GatedLanguage): string {
  if (language.ranking === null) return unrankedWords(language).toLowerCase();
  const leaders = leadersOf(language);
  if (leaders.length > 1 && leaders.length === language.ranking.length) return "no clear difference";
  const several = isCoarse(language)
    ? `${leaders.length} share the lead`
    : `${leaders[0]} or ${leaders.length - 1} others`;
  const names = leaders.length <= 2 ? leaders.join(" or ") : several;
  return language.rankedBy?.kind === "human" ? `${names}, say people` : names;
}

function languageSections(record: TranslationsRecord, language: Language, top: number, inFull: boolean): string[] {
  const { id, name, explanation, comparisons, ranking } = language;
  const lines = [
    plain(name === id ? id : `${id}: ${name}`),
    plain(explanation),
    ...(inFull ? [] : peoplesFindings(language).map(say)),
  ];
  const columns = solutionColumns(record, language);
  const rows = solutionRows(language);
  const foremost = rows.toSorted((a, b) => Number(b.rank?.best === 1) - Number(a.rank?.best === 1)).slice(0, top);
  // The first few by name would pass for the best.
  const shown =
    ranking || rows.length <= top || hasDifferences(language) ? rows.filter((row) => foremost.includes(row)) : [];
  if (columns.length > 0 && shown.length > 0) lines.push(table(columns, shown));
  if (columns.length > 0 && shown.length < rows.length) {
    lines.push(
      shown.length > 0
        ? `and ${rows.length - shown.length} more (--top ${rows.length})`
        : `--top ${rows.length} prints each solution's means.`,
    );
  }

  const faulty = faultySolutions([language]);
  const named = faulty.filter(
    (faults, index) => index < top || shown.some(({ solution }) => solution === faults.solution),
  );
  const faultColumns = Object.values(FAULT_COLUMNS).filter(({ order }) => !order || named.some(order));
  if (named.length > 0) lines.push(`${FAULTS_TITLE}:`, table(faultColumns, named));
  if (named.length < faulty.length) lines.push(`and in ${counted(faulty.length - named.length, "more solution")}`);
  if (!inFull || !comparisons[0]) return [lines.join("\n")];
  return [
    lines.join("\n"),
    `${plain(differenceTitle(comparisons[0]))}\n${table(comparisonColumns(record, language), comparisons)}`,
    ...worstSegments(language).map(({ title, segments }) =>
      [plain(title), ...segments.flatMap(quoteSegment)].join("\n"),
    ),
  ];
}

function quoteSegment({ segment, source, translations }: SegmentPair): string[] {
  const text = (some: string | null) => (some === null ? "" : ` ${shortened(some, LONGEST_TEXT) || "(empty)"}`);
  // Where the input has no ids, the source stands in for one.
  const place =
    source !== null && segment.startsWith(source.trim().slice(0, 20)) ? "Source" : `Segment ${shortened(segment, 60)}`;
  return [
    `  ${place}:${text(source)}`,
    ...translations.map(
      ({ solution, translation, scores }) =>
        `    ${solution} (${ascii(quotedScores(scores))})${translation === null ? "" : ":"}${text(translation)}`,
    ),
  ].map(plain);
}

function humanSection(languages: readonly GatedLanguage[]): string {
  const rows = languages.flatMap(({ id, human }) => (human ? humanRows(human).map((row) => ({ ...row, id })) : []));
  return rows.length > 0 ? `Against people's ratings\n${table([ID_COLUMN, ...HUMAN_COLUMNS], rows)}` : "";
}

function gateSection(record: TranslationsRecord, name: string): string {
  const rows = gateRows(record.languages).filter(({ pair, agreement }) => pair === name && agreement !== null);
  if (rows.length === 0) return "";
  const { agreement, minimum, verdict, segments, betterHalf } = GATE_COLUMNS;
  const borrows = rows.some(
    (row) => row.verdict !== "agrees" && row.qualifiedBy !== null && row.qualifiedBy !== "this-run",
  );
  return [
    plain(
      `How alike ${pairTitle(record, name)} order this run's translations of a segment (0 is chance, 1 is the same order)`,
    ),
    table([ID_COLUMN, agreement, minimum, verdict, segments, betterHalf], rows),
    ...(borrows
      ? ["Agreement is lower among a few good solutions, so a language can also qualify on a wider field."]
      : []),
  ].join("\n");
}

/** Agreement by kind of language, and where it fell short. */
function summarySection(record: TranslationsRecord): string {
  const { medianSolutions, shortfalls } = record.summary;
  const where = {
    both: "both kinds of metric agree enough",
    one: record.summary.outcomes.both > 0 ? "one kind does" : "the metrics agree enough",
    neither: "agreement falls short",
  };
  const medians = OUTCOMES.flatMap((outcome) =>
    medianSolutions[outcome] === null ? [] : `${medianSolutions[outcome]} where ${where[outcome]}`,
  );
  const short = Array.from(
    groupBy(shortfalls, ({ pair }) => pair),
    ([pair, places]) =>
      plain(
        `The agreement of ${pairTitle(record, pair)} falls short in ${places.map(({ language, verdict }) => `${language} (${VERDICT_WORDS[verdict]})`).join(", ")}.`,
      ),
  );
  return [
    ...languageGroups(record).map(([title, groups]) =>
      table([textColumn(title, ({ name }: LanguageGroup) => name), ...groupColumns(record)], groups),
    ),
    [`Median number of solutions: ${medians.join(", ")}.`, ...short].join("\n"),
  ].join("\n\n");
}
