import { lastPart } from "../../present/format.js";
import { shownOverall } from "../../present/translations.js";
import type { TranslationsRecord } from "../../record/translations.js";
import { labelled } from "../labels.js";
import type { RunPage } from "../run-page.js";
import { bestSection, overallSection } from "./best.js";
import { disagreementsSection } from "./disagreements.js";
import { eachLanguageSection } from "./each-language.js";
import { faultsSection } from "./faults.js";
import { translationsFindings, translationsHeadline } from "./findings.js";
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
