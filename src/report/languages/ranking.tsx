import { formatRank, joined, type NumberFormat, withSpan } from "../../present/format.js";
import type { LanguageResult } from "../../record/languages.js";
import { mean } from "../../stats/descriptive.js";
import type { Estimate } from "../../stats/intervals.js";
import type { Rank } from "../../stats/significance.js";
import { Interval } from "../charts/marks.js";
import { type Guide, RowChart } from "../charts/row-chart.js";
import { endsOf, linearScale } from "../charts/scale.js";
import { Name, Names } from "../parts/names.js";
import { byResource, resourceLegend, resourceLook } from "./resources.js";

/** A measured language of any run that ranks languages. */
interface Ranked extends Pick<LanguageResult, "resource"> {
  label: string;
  rank: Rank | null;
  score: Estimate;
}

export interface LanguageRanking {
  model: string;
  /** The score's name in a sentence. */
  scoreName: string;
  format: NumberFormat;
  /** Best first. */
  languages: readonly Ranked[];
}

/** The languages that none beats, and those that beat none. Null where the evidence tells no two apart. */
function endsOfField({ languages }: LanguageRanking) {
  const ranked = languages.filter(({ rank }) => rank !== null);
  const strongest = ranked.filter(({ rank }) => rank!.best === 1);
  const last = Math.max(...ranked.map(({ rank }) => rank!.worst));
  const weakest = ranked.filter(({ rank }) => rank!.worst === last).reverse();
  if (strongest.length === ranked.length) return null;
  // In a noisy run a language can be neither beaten nor a winner, and it then belongs to neither end.
  return {
    strongest: strongest.filter((language) => !weakest.includes(language)),
    weakest: weakest.filter((language) => !strongest.includes(language)),
  };
}

export function rankingHeadline(ranking: LanguageRanking) {
  const { languages, format } = ranking;
  const model = <bdi>{ranking.model}</bdi>;
  const ends = endsOfField(ranking);
  if (languages.length === 0) return <>No language of {model} could be measured</>;
  if (languages.length === 1) {
    return (
      <>
        {model} scores {format(languages[0]!.score.value)} in <Names of={languages} />
      </>
    );
  }
  if (ends === null) return <>This run cannot tell the languages of {model} apart</>;
  return (
    <>
      {model} is strongest in <Names of={ends.strongest} most={3} />, and weakest in{" "}
      <Names of={ends.weakest} most={3} />
    </>
  );
}

export function rankingFindings({ languages, scoreName, format }: LanguageRanking) {
  if (languages.length < 2) return [];
  const [first, last] = [languages[0]!, languages.at(-1)!];
  const levels = byResource(languages.filter(({ resource }) => resource !== null)).map(
    ({ look, members }) => `${format(mean(members.map(({ score }) => score.value)))} in ${look.label.toLowerCase()}`,
  );
  return [
    <>
      Over {languages.length} languages, {scoreName} runs from {format(first.score.value)} in <Name>{first.label}</Name>{" "}
      to {format(last.score.value)} in <Name>{last.label}</Name>.
    </>,
    levels.length > 1 && `It averages ${joined(levels)} languages.`,
  ];
}

interface RankingChartProps extends LanguageRanking {
  title: string;
  guide?: Guide;
  tickLabel?: (tick: number) => string;
}

export function RankingChart({ title, languages, format, guide, tickLabel }: RankingChartProps) {
  const scale = linearScale([0, guide?.value ?? 0, ...languages.flatMap(({ score }) => endsOf(score))], {
    label: tickLabel,
  });
  const rows = languages.map((language) => ({
    label: language.label,
    figure: format(language.score.value),
    detail: `${withSpan(language.score, format)}, rank ${formatRank(language.rank)}`,
    marks: <Interval estimate={language.score} scale={scale} look={resourceLook(language)} />,
  }));
  return <RowChart {...{ title, scale, rows }} legend={resourceLegend(languages)} guides={guide && [guide]} />;
}
