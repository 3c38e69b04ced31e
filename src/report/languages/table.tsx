import type { LanguageResult, LanguagesRecord } from "../../record/languages.js";
import { hundredths, times, whole } from "../format.js";
import { scriptLabel } from "../labels.js";
import { DataTable, LANGUAGE_COLUMN, RANK_COLUMN } from "../parts/table.js";
import type { Section } from "../run-page.js";

export const RANK_MEANING = "A rank of 3–7 means that the evidence allows any of those places. Intervals are 95%.";

export function tableSection(languages: readonly LanguageResult[], { pairClasses, corpus }: LanguagesRecord): Section {
  const hasOneBaseline = new Set(languages.map(({ baseline }) => baseline)).size === 1;
  const isParallel = corpus.design !== "monolingual";
  return {
    title: "All scores",
    lead: isParallel && `${RANK_MEANING} MEXA is the share of texts that are closest to their own translation.`,
    body: (
      <>
        <DataTable
          rows={languages}
          columns={(column) => [
            LANGUAGE_COLUMN,
            RANK_COLUMN,
            column.estimate("Alignment", (row) => row.alignment),
            column.estimate("Similarity", (row) => row.similarity),
            column.number("Shuffled", (row) => row.shuffled),
            column.number("MEXA", (row) => row.mexa, hundredths),
            column.number("Tokens", (row) => row.tokenRatio, times),
            column.number("Double variance", (row) => row.doubleVariance, hundredths),
            column.number(isParallel ? "Pairs" : "Texts", (row) => row.pairs, whole),
            column.text("Resources", (row) => (hasOneBaseline ? row.resource : row.pairClass)),
            column.text("Family", (row) => row.family),
            column.text("Script", (row) => scriptLabel(row.script)),
          ]}
        />
        {!hasOneBaseline && pairClasses.length > 0 && (
          <DataTable
            rows={pairClasses}
            columns={(column) => [
              column.text("Resources of the two sides", (row) => row.pairClass),
              column.number("Language pairs", (row) => row.languages, whole),
              column.number("Mean alignment", (row) => row.alignment),
              column.number("Mean similarity", (row) => row.similarity),
            ]}
          />
        )}
      </>
    ),
  };
}
