import { answer, disputedLeads, disputes, peoplesFindings, segmentsWon } from "../../present/findings.js";
import { counted, lastPart, whole } from "../../present/format.js";
import { type Labelled, labelled } from "../../present/labels.js";
import {
  FEW_LANGUAGES,
  failedOutputs,
  hasDifferences,
  leadersOf,
  rankedLanguages,
  rankedSentence,
  shownLanguages,
  shownOverall,
} from "../../present/translations.js";
import type { GatedLanguage, Standing, TranslationsRecord } from "../../record/translations.js";
import { Name, Names, Said } from "../parts/names.js";
import type { RunPage } from "../run-page.js";
import { bestSection, overallSection } from "./best.js";
import { disagreementsSection } from "./disagreements.js";
import { eachLanguageSection } from "./each-language.js";
import { faultsSection } from "./faults.js";
import { gateSection, groupsSection } from "./gate.js";
import { gridSection } from "./grid.js";
import { metricFacts } from "./score.js";

export function translationsPage(record: TranslationsRecord): RunPage {
  const { input, metrics, shortlist, overall, warnings, signature } = record;
  const languages = labelled(shownLanguages(record));
  const [isBrief, details] = [languages.length <= FEW_LANGUAGES, eachLanguageSection(languages, record)];
  return {
    title: `Translations in ${input.split(", ").map(lastPart).join(", ")}`,
    question: "Which translation solution is best in each language?",
    headline: translationsHeadline(languages, shownOverall(record)),
    findings: translationsFindings(languages, record),
    limit:
      "Two metrics can agree with each other and not with people. Have speakers check your shortlist before you commit.",
    cautions: warnings,
    sections: [
      bestSection(languages),
      isBrief && details,
      gateSection(languages, record),
      gridSection(languages, overall),
      overallSection(shownOverall(record)),
      groupsSection(record),
      faultsSection(languages),
      disagreementsSection(languages),
      !isBrief && details,
    ],
    facts: { Input: input, ...metricFacts(metrics), ...(shortlist && { Shortlist: shortlist.join(", ") }) },
    signature,
  };
}

type Languages = readonly Labelled<GatedLanguage>[];

const isDisputed = ({ solution }: Standing, languages: Languages) =>
  disputedLeads(languages).some((lead) => lead.solution === solution);

function translationsHeadline(languages: Languages, overall: readonly Standing[]) {
  const ranked = rankedLanguages(languages);
  const only = languages.length === 1 ? languages[0] : ranked.length === 1 && ranked[0];
  if (only) return <Said phrase={answer(only)} />;
  if (ranked.length === 0) {
    if (languages.some(hasDifferences)) {
      return "No language can be ranked, but both metrics confirm some differences";
    }
    return (
      <>
        The metrics cannot tell which solution is best in{" "}
        {languages.length > FEW_LANGUAGES ? (
          `any of ${languages.length} languages`
        ) : (
          <Names of={languages} joiner="or" />
        )}
      </>
    );
  }
  const reach = rankedSentence(languages);
  const [top, next] = overall;
  const isAhead = top && next && top.strength > next.strength && top.wins > 0;
  return isAhead ? (
    <>
      {reach}, and <Name>{top.solution}</Name> has the best record
      {isDisputed(top, languages) && ", but its lead is disputed"}
    </>
  ) : (
    reach
  );
}

function translationsFindings(languages: Languages, record: TranslationsRecord) {
  const ranked = rankedLanguages(languages);
  const unranked = languages.filter(({ ranking }) => ranking === null);
  const rankedBy = (kind: string) => ranked.filter((language) => language.rankedBy?.kind === kind);
  const clear = ranked.filter((language) => leadersOf(language).length === 1);
  const said = [
    ...disputes(languages, record),
    ...(languages.length > FEW_LANGUAGES ? [] : languages).flatMap((language) => [
      ...(languages.length > 1 ? [[...answer(language), "."]] : language.comparisons.slice(0, 1).map(segmentsWon)),
      ...peoplesFindings(language),
    ]),
  ];
  const failed = languages
    .flatMap(({ solutions }) => solutions)
    .reduce((sum, faults) => sum + failedOutputs(faults), 0);
  const steadiest = shownOverall(record).toSorted((a, b) => b.unbeatenIn - a.unbeatenIn)[0];
  return [
    ...said.map((phrase) => <Said phrase={phrase} />),
    (languages.length === 1 || ranked.length === 1) && (ranked[0] ?? languages[0]!).explanation,
    steadiest && !isDisputed(steadiest, languages) && (
      <>
        <Name>{steadiest.solution}</Name> is unbeaten in {steadiest.unbeatenIn} of the{" "}
        {counted(steadiest.languages, "ranked language")} that it covers.
      </>
    ),
    ranked.length > 1 &&
      (clear.length === ranked.length ? (
        "Each ranked language has one clear winner."
      ) : (
        <>
          There is one clear winner in {clear.length || "none"} of the ranked languages. In{" "}
          {clear.length > 0 ? `the other ${ranked.length - clear.length}` : "each"}, several solutions share the lead.
        </>
      )),
    languages.length > 1 && unranked.length > 0 && (
      <>
        There is no ranking in <Names of={unranked} most={6} />, where the metrics have not qualified.
      </>
    ),
    languages.length > 1 && rankedBy("embedding").length > 0 && (
      <>
        In <Names of={rankedBy("embedding")} /> the ranking rests on embeddings alone, which show only large gaps.
      </>
    ),
    languages.length > 1 && rankedBy("human").length > 0 && (
      <>
        In <Names of={rankedBy("human")} /> the ranking comes from people's ratings.
      </>
    ),
    failed > 0 && (
      <>
        {whole(failed)} {failed > 1 ? "outputs were" : "output was"} empty or left untranslated.
      </>
    ),
  ];
}
