import type { Command } from "commander";
import { RANK_MEANING } from "../../present/columns.js";
import { counted, listed } from "../../present/format.js";
import {
  baselinesOf,
  CORRELATION_COLUMNS,
  corpusCautions,
  isParallel,
  LANGUAGE_COLUMNS,
  languageFindings,
  leftOutOfClasses,
  PAIR_CLASS_COLUMN,
  PAIR_CLASS_COLUMNS,
  SCORE_MEANINGS,
  shownCorrelations,
  shownPairClasses,
  TEXTS_COLUMN,
} from "../../present/languages.js";
import { type Against, type LanguagesRecord, RANKING_SCORES } from "../../record/languages.js";
import { addRunOptions, choice, delimiterFlag, parseCount, parseList, parseNumber } from "../options.js";
import { modelAction } from "../run.js";
import { legend, plain, table } from "../terminal.js";

const parseLayers = (text: string) => (text === "all" ? text : parseList(text).map(parseCount));

export function define(command: Command): void {
  command
    .argument("<model>", "a Hugging Face name[:Q4_K_M][@revision], a folder, a GGUF file, or ollama:name")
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
    .addOption(delimiterFlag())
    .option("--monolingual", "the corpus is not parallel: measure bits per byte, tokens and geometry")
    .option("--no-loss", "stop at the last of the layers: faster, but no bits per byte, parity or --max-drop");
  addRunOptions(command).action(modelAction((library) => [library.rankLanguages, library.planLanguages], render));
}

function render(record: LanguagesRecord): string {
  const parts = isParallel(record) ? rankingParts(record) : monolingualParts(record);
  if (record.against) parts.push(renderAgainst(record.against));
  return [...parts, ...corpusCautions(record), plain(record.signature)].join("\n\n");
}

const meaningOf = (score: Score): [string, string] => [LANGUAGE_COLUMNS[score].title, SCORE_MEANINGS[score]];

type Score = Exclude<keyof typeof SCORE_MEANINGS, "accuracy">;

/** Those that some language has. */
const measured = <Some extends Score>({ languages }: LanguagesRecord, scores: readonly Some[]) =>
  scores.filter((score) => languages.some((language) => language[score] !== null));

function monolingualParts(record: LanguagesRecord): string[] {
  const { model, corpus, languages } = record;
  const { name, language, bitsPerByte, tokensPerWord, tokensPerCharacter, doubleVariance } = LANGUAGE_COLUMNS;
  const scores = measured(record, ["bitsPerByte", "tokensPerWord"]);
  return [
    plain(`${model.name} on ${corpus.name}`),
    table(
      [
        name,
        language,
        TEXTS_COLUMN,
        scores.includes("bitsPerByte") && bitsPerByte,
        tokensPerWord,
        tokensPerCharacter,
        doubleVariance,
      ],
      languages,
    ),
    legend([...scores, "doubleVariance" as const].map(meaningOf)),
  ];
}

function rankingParts(record: LanguagesRecord): string[] {
  const { model, corpus, settings, languages } = record;
  const baselines = baselinesOf(languages);
  const sizesDiffer = languages.some(({ pairs }) => pairs !== languages[0]!.pairs);
  const heading = [
    `${model.name} on ${corpus.name}`,
    baselines.length === 1 && `against ${baselines}`,
    !sizesDiffer && `${counted(languages[0]!.pairs, "pair")} each`,
    `by ${settings.by}`,
  ];
  const { rank, name, language, pairs, alignment, surface, similarity, shuffled, mexa, tokenRatio } = LANGUAGE_COLUMNS;
  const names = [rank, name, language, baselines.length > 1 && PAIR_CLASS_COLUMN, sizesDiffer && pairs];
  const [losses, findings] = [measured(record, ["parity", "bitsPerByte"]), languageFindings(record)];
  const classes = shownPairClasses(record);
  return [
    plain(heading.filter(Boolean).join(", ")),
    table(
      [
        ...names,
        alignment,
        surface,
        ...losses.map((score) => LANGUAGE_COLUMNS[score]),
        similarity,
        shuffled,
        mexa,
        tokenRatio,
      ],
      languages,
    ),
    ...(findings.length > 0 ? [findings.map(plain).join("\n")] : []),
    ...(classes.length > 0
      ? [`${table(PAIR_CLASS_COLUMNS, classes)}\n${plain(leftOutOfClasses(record) ?? "")}`.trimEnd()]
      : []),
    legend([
      [rank.title, `${RANK_MEANING}; ± gives the 95% interval`],
      ...(["alignment", "surface", ...losses, "similarity", "mexa", "tokenRatio"] as const).map(meaningOf),
    ]),
  ];
}

function renderAgainst(against: Against): string {
  const { name, points, unused } = against;
  const unlisted = points.flatMap(({ id, label }) => (label === null ? id : []));
  const lines = [
    plain(`Correlation with ${name}, with 95% intervals`),
    "",
    table(CORRELATION_COLUMNS, shownCorrelations(against)),
  ];
  if (unlisted.length > 0) lines.push(plain(`Counted as unlisted: ${listed(unlisted)}`));
  if (unused.length > 0) lines.push(plain(`In the file, but not matched: ${listed(unused)}`));
  return lines.join("\n");
}
