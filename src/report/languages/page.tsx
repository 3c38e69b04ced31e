import { capitalised, counted, decimal, hundredths, lastPart, times, withSpan } from "../../present/format.js";
import { type Labelled, labelled } from "../../present/labels.js";
import {
  baselinesOf,
  corpusCautions,
  isParallel,
  languageFindings,
  SCORE_MEANINGS,
  showsNoKnowledge,
} from "../../present/languages.js";
import type { AccuracyRecord } from "../../record/accuracy.js";
import type { LanguageResult, LanguagesRecord } from "../../record/languages.js";
import { median } from "../../stats/descriptive.js";
import { Name } from "../parts/names.js";
import type { RunPage } from "../run-page.js";
import { againstSection } from "./against.js";
import { geometrySection } from "./geometry.js";
import { layersSection } from "./layers.js";
import { type LanguageRanking, RankingChart, rankingFindings, rankingHeadline } from "./ranking.js";
import { similaritySection, spreadSection, tableSection, tokensSection } from "./sections.js";

type Languages = readonly Labelled<LanguageResult>[];

/** `accuracies` are runs of the same model, which the scores are set against. */
export function languagesPage(record: LanguagesRecord, accuracies: readonly AccuracyRecord[]): RunPage {
  const { model, corpus, settings, signature, warnings } = record;
  const languages = labelled(record.languages);
  const ranking: LanguageRanking = {
    model: lastPart(model.name),
    scoreName: settings.by,
    format: decimal,
    languages: languages.flatMap(({ [settings.by]: score, ...language }) => (score ? { ...language, score } : [])),
  };
  return {
    title: `${ranking.model} on ${lastPart(corpus.name)}`,
    question: "Which languages does this model know?",
    headline: isParallel(record) ? (
      showsNoKnowledge(languages) ? (
        <>
          <bdi>{ranking.model}</bdi> cannot be told from an untrained model in this run
        </>
      ) : (
        rankingHeadline(ranking)
      )
    ) : (
      <>
        Texts in {counted(languages.length, "language")}, as <Name>{ranking.model}</Name> reads them
      </>
    ),
    findings: isParallel(record)
      ? [...languageFindings(record), ...rankingFindings(ranking), againstFinding(record), tokensFinding(languages)]
      : ["The texts are not translations of one another, so the languages are described and not ranked."],
    limit: "The scores show how the model represents a language inside, not how well it writes or answers in it.",
    cautions: [...corpusCautions(record), ...warnings],
    sections: [
      ranking.languages.length > 0 && {
        title: "Ranking",
        lead: `${capitalised(settings.by)} is ${SCORE_MEANINGS[settings.by]}.`,
        body: <RankingChart {...ranking} title={`${capitalised(settings.by)}, with 95% intervals`} />,
      },
      tableSection(record),
      againstSection(languages, record, accuracies),
      similaritySection(languages),
      layersSection(languages, settings.layers),
      tokensSection(languages),
      spreadSection(languages, settings.by === "similarity" ? "similarity" : "alignment"),
      geometrySection(languages, settings),
    ],
    facts: {
      Model: `${model.name} (${model.family}, ${counted(model.blocks, "block")})`,
      Corpus: `${corpus.name}, ${corpus.design}`,
      ...(isParallel(record) && { Baseline: baselinesOf(languages).join(", ") }),
      Layers: settings.layers.join(", "),
      Precision: `${[...new Set(languages.map(({ precision = settings.precision }) => precision))].join(" and ")} on ${settings.device}`,
    },
    signature,
  };
}

function againstFinding({ against, settings }: LanguagesRecord) {
  const found = against?.correlations.find(({ score }) => score === settings.by);
  return (
    against &&
    found?.spearman && (
      <>
        The rank correlation of {settings.by} with <Name>{lastPart(against.name)}</Name> is{" "}
        {withSpan(found.spearman, hundredths)}.
      </>
    )
  );
}

function tokensFinding(languages: Languages) {
  const measured = languages.filter(({ tokenRatio }) => tokenRatio !== null);
  if (measured.length < 2) return false;
  const dearest = measured.reduce((a, b) => (b.tokenRatio! > a.tokenRatio! ? b : a));
  return (
    <>
      The same text takes {times(median(measured.map(({ tokenRatio }) => tokenRatio!)))} the baseline's tokens in the
      median language, and {times(dearest.tokenRatio)} in <Name>{dearest.label}</Name>.
    </>
  );
}
