import type { LanguageGroup, TranslationsRecord, TranslationsSummary } from "../record/translations.js";
import { OUTCOMES } from "../record/translations-language.js";
import { type Column, table } from "./table.js";
import { formatNumber, NOT_MEASURED, plain } from "./text.js";

/** Outcomes and agreement by kind of language, and which pair fell short where. */
export function renderSummary({ summary, pairs }: TranslationsRecord): string {
  const ran = Object.keys(pairs).filter((pair) => pairs[pair]!.ran);
  const medians = OUTCOMES.flatMap((outcome) => {
    const solutions = summary.medianSolutions[outcome];
    return solutions === null ? [] : `${solutions} where the outcome is ${outcome}`;
  });
  return [
    groupTable("Resource level", summary.byResource, ran),
    groupTable("Family", summary.byFamily, ran),
    groupTable("Script", summary.byScript, ran),
    [`Median number of solutions: ${medians.join(", ")}.`, ...shortfalls(summary, ran)].join("\n"),
  ].join("\n\n");
}

function groupTable(title: string, groups: readonly LanguageGroup[], pairs: readonly string[]): string {
  const figure = (title: string, cell: Column<LanguageGroup>["cell"]): Column<LanguageGroup> => ({
    title,
    cell,
    align: "right",
  });
  return table(
    [
      { title, cell: ({ name }) => name ?? "unknown" },
      figure("Languages", ({ languages }) => String(languages)),
      ...OUTCOMES.map((outcome) => figure(outcome, ({ outcomes }) => String(outcomes[outcome]))),
      ...pairs.map((pair) =>
        figure(`${pair}: mean, median`, ({ agreement: { [pair]: found } }) =>
          found ? `${formatNumber(found.mean)}, ${formatNumber(found.median)}` : NOT_MEASURED,
        ),
      ),
    ],
    groups,
  );
}

function shortfalls({ shortfalls: all }: TranslationsSummary, pairs: readonly string[]): string[] {
  return pairs.flatMap((pair) => {
    const places = all
      .filter((shortfall) => shortfall.pair === pair)
      .map(({ language, verdict }) => `${language} (${verdict})`);
    return places.length > 0 ? plain(`The ${pair} pair falls short in ${places.join(", ")}.`) : [];
  });
}
