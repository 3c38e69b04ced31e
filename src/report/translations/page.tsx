import { counted, lastPart, whole } from "../../present/format.js";
import {
  FEW_LANGUAGES,
  failedOutputs,
  idlePairs,
  leadersOf,
  rankedLanguages,
  rankedSentence,
  shownOverall,
} from "../../present/translations.js";
import type { GatedLanguage, Standing, TranslationsRecord } from "../../record/translations.js";
import { type Labelled, labelled } from "../labels.js";
import { Name, Names } from "../parts/names.js";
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
  const languages = labelled(record.languages);
  return {
    title: `Translations in ${lastPart(input)}`,
    question: "Which translation solution is best in each language?",
    headline: translationsHeadline(languages, shownOverall(record)),
    findings: translationsFindings(languages, record),
    limit:
      "Two metrics can agree with each other and not with people. Have speakers check your shortlist before you commit.",
    cautions: warnings,
    sections: [
      bestSection(languages),
      gateSection(languages, record),
      gridSection(languages, overall),
      overallSection(shownOverall(record)),
      groupsSection(record),
      faultsSection(languages),
      disagreementsSection(languages),
      eachLanguageSection(languages),
    ],
    facts: { Input: input, ...metricFacts(metrics), ...(shortlist && { Shortlist: shortlist.join(", ") }) },
    signature,
  };
}

type Languages = readonly Labelled<GatedLanguage>[];

function translationsHeadline(languages: Languages, overall: readonly Standing[]) {
  const ranked = rankedLanguages(languages);
  const [first] = ranked;
  if (!first) {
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
  if (ranked.length === 1) {
    const leaders = leadersOf(first);
    const language = <bdi>{first.label}</bdi>;
    const isTie = leaders.length > 1 && leaders.length === first.ranking!.length;
    if (isTie) return <>No solution is clearly better than another in {language}</>;
    return (
      <>
        <Names of={leaders} most={3} /> {leaders.length > 1 ? "share the lead" : "is best"} in {language}
      </>
    );
  }
  const reach = rankedSentence(languages);
  const [top, next] = overall;
  const isAhead = top && next && top.strength > next.strength && top.wins > 0;
  return isAhead ? (
    <>
      {reach}, and <Name>{top.solution}</Name> has the best record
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
  const idle = idlePairs(record);
  const failed = languages
    .flatMap(({ solutions }) => solutions)
    .reduce((sum, faults) => sum + failedOutputs(faults), 0);
  const steadiest = shownOverall(record).toSorted((a, b) => b.unbeatenIn - a.unbeatenIn)[0];
  return [
    (languages.length === 1 || ranked.length === 1) && (ranked[0] ?? languages[0]!).explanation,
    steadiest && (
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
        There is no ranking in <Names of={unranked} most={6} />, where the metrics cannot tell.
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
    idle.length > 0 && (
      <>
        The <Names of={idle} /> {idle.length > 1 ? "pairs" : "pair"} of metrics did not run.
      </>
    ),
  ];
}
