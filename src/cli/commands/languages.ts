import type { Command } from "commander";
import type { LanguageOptions } from "../../index.js";
import { counted, listed } from "../../present/format.js";
import { type Against, type LanguageResult, type LanguagesRecord, RANKING_SCORES } from "../../record/languages.js";
import { addRunOptions, choice, parseCount, parseList, parseNumber, type RunFlags } from "../options.js";
import { present, presentPlan, withLibrary } from "../run.js";
import { type Column, numberColumn, table } from "../table.js";
import { formatInterval, formatMargin, formatNumber, formatRank, NOT_MEASURED, plain } from "../text.js";

const parseLayers = (text: string) => (text === "all" ? text : parseList(text).map(parseCount));

export function define(command: Command): void {
  command
    .argument("<model>", "a Hugging Face name, name@revision, or a folder")
    .option("--corpus <corpus>", "udhr (the default), opus100, flores, or a file or folder")
    .option("--languages <list>", "such as de,fr,Thai, or all (default: all; for udhr, a sample of 16)", parseList)
    .option("--baseline <language>", "what the others are measured against (default: English)")
    .option("--limit <pairs>", "at most this many pairs per language", parseCount)
    .option("--within <margin>", "stop each language once its interval is this tight, such as 0.01", parseNumber)
    .option("--layers <list>", "such as 5,10, or all (default: the paper's five)", parseLayers)
    .addOption(choice("--by <score>", "the score that ranks", RANKING_SCORES))
    .option("--against <file>", "correlate each score with a table of per-language figures, or an accuracy run")
    .option("--against-column <name>", "which column holds the figure")
    .option("--unlisted <figure>", "the figure of languages that the table lacks, such as 0", parseNumber)
    .option("--components <k>", "how many eigenvalues double variance takes (default: 10)", parseCount)
    .option("--monolingual", "the corpus is not parallel: measure only its geometry");
  addRunOptions(command).action((model: string, flags: LanguageOptions & RunFlags) =>
    withLibrary(async ({ planLanguages, rankLanguages }, control) => {
      const options = { ...flags, ...control };
      if (flags.dryRun) return presentPlan(await planLanguages(model, options), flags);
      return present(await rankLanguages(model, options), flags, renderLanguages);
    }),
  );
}

type Language = LanguageResult;

const NAMES: Column<Language>[] = [
  { title: "Language", cell: (language) => language.name },
  { title: "Id", cell: (language) => language.id },
];
const count = (title: string) => numberColumn(title, (language: Language) => String(language.pairs));
const DOUBLE_VARIANCE = numberColumn("Double variance", (language: Language) =>
  formatNumber(language.doubleVariance, 2),
);

const LEGEND = `Rank        the places that the evidence allows; ± gives the 95% interval
Alignment   how much closer a text is to its translation than to other texts; 0 is chance
Similarity  the Language Ranker paper's cosine; unrelated texts score "Shuffled"
MEXA        the share of texts that are closest to their own translation
Tokens      how many the language takes for each one of the baseline`;

const DEMONSTRATION =
  "This corpus is a quick demonstration: one short, widely copied text.\nFor a decision, use --corpus flores or your own texts.";

export function renderLanguages(record: LanguagesRecord): string {
  const parts = record.corpus.design === "monolingual" ? geometryParts(record) : rankingParts(record);
  if (record.against) parts.push(renderAgainst(record.against));
  if (record.corpus.name === "udhr") parts.push(DEMONSTRATION);
  return [...parts, plain(record.signature)].join("\n\n");
}

function geometryParts({ model, corpus, languages }: LanguagesRecord): string[] {
  return [
    plain(`${model.name} on ${corpus.name}`),
    table([...NAMES, count("Texts"), DOUBLE_VARIANCE], languages),
    "A high double variance means that a few directions hold most of a language's spread.",
  ];
}

function rankingParts({ model, corpus, settings, languages, pairClasses }: LanguagesRecord): string[] {
  const baselines = new Set(languages.map((language) => language.baseline));
  const sizes = new Set(languages.map((language) => language.pairs));
  const arbitraryPairs = baselines.size > 1;
  const heading = [
    `${model.name} on ${corpus.name}`,
    ...(arbitraryPairs ? [] : [`against ${[...baselines]}`]),
    ...(sizes.size > 1 ? [] : [`${counted(languages[0]!.pairs, "pair")} each`]),
    `by ${settings.by}`,
  ];
  const columns: Column<Language>[] = [
    numberColumn("Rank", (language) => formatRank(language.rank)),
    ...NAMES,
    ...(arbitraryPairs
      ? [{ title: "Resources", cell: (language: Language) => language.pairClass ?? NOT_MEASURED }]
      : []),
    ...(sizes.size > 1 ? [count("Pairs")] : []),
    numberColumn("Alignment", (language) => formatMargin(language.alignment)),
    numberColumn("Similarity", (language) => formatMargin(language.similarity)),
    numberColumn("Shuffled", (language) => formatNumber(language.shuffled)),
    numberColumn("MEXA", (language) => formatNumber(language.mexa, 2)),
    numberColumn("Tokens", ({ tokenRatio }) =>
      tokenRatio === null ? NOT_MEASURED : `${formatNumber(tokenRatio, 1)}×`,
    ),
  ];
  const classes = arbitraryPairs && pairClasses.length > 0 ? [renderClasses(pairClasses)] : [];
  return [plain(heading.join(", ")), table(columns, languages), ...classes, LEGEND];
}

function renderClasses(classes: LanguagesRecord["pairClasses"]): string {
  return table<(typeof classes)[number]>(
    [
      { title: "Resources", cell: (row) => row.pairClass },
      numberColumn("Language pairs", (row) => String(row.languages)),
      numberColumn("Mean alignment", (row) => formatNumber(row.alignment)),
      numberColumn("Mean similarity", (row) => formatNumber(row.similarity)),
    ],
    classes,
  );
}

function renderAgainst({ name, correlations, points, unused }: Against): string {
  const unlisted = points.flatMap(({ id, label }) => (label === null ? id : []));
  const lines = [
    plain(`Correlation with ${name}, with 95% intervals`),
    "",
    table<(typeof correlations)[number]>(
      [
        { title: "Score", cell: (row) => row.score },
        numberColumn("Languages", (row) => String(row.languages)),
        numberColumn("Spearman", (row) => formatInterval(row.spearman, 2)),
        numberColumn("Pearson", (row) => formatInterval(row.pearson, 2)),
      ],
      correlations.filter((row) => row.languages > 0),
    ),
  ];
  if (unlisted.length > 0) lines.push(plain(`Counted as unlisted: ${listed(unlisted)}`));
  if (unused.length > 0) lines.push(plain(`In the file, but not matched: ${listed(unused)}`));
  return lines.join("\n");
}
