import { LANGUAGE_COLUMN, RANK_MEANING } from "../../present/columns.js";
import { capitalised, decimal, times, withSpan } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import {
  baselinesOf,
  isParallel,
  LANGUAGE_COLUMNS,
  leftOutOfClasses,
  PAIR_CLASS_COLUMN,
  PAIR_CLASS_COLUMNS,
  SCORE_MEANINGS,
  shownPairClasses,
  TEXTS_COLUMN,
} from "../../present/languages.js";
import type { LanguageResult, LanguagesRecord } from "../../record/languages.js";
import { BoxPlot, Interval, LOOKS, Marker, Stroke } from "../charts/marks.js";
import { type Guide, RowChart } from "../charts/row-chart.js";
import { endsOf, linearScale } from "../charts/scale.js";
import { DataTable } from "../parts/table.js";
import type { Section } from "../run-page.js";
import { resourceLegend, resourceLook } from "./resources.js";

export const RANK_LEAD = `A rank of ${RANK_MEANING}. Intervals are 95%.`;

export function tableSection(record: LanguagesRecord): Section {
  const { rank, alignment, similarity, shuffled, mexa, tokenRatio, doubleVariance, pairs, resource, family, script } =
    LANGUAGE_COLUMNS;
  const { surface, parity, bitsPerByte, tokensPerWord, tokensPerCharacter } = LANGUAGE_COLUMNS;
  const tokens = isParallel(record) ? [tokenRatio] : [tokensPerWord, tokensPerCharacter];
  const scores = [rank, alignment, surface, parity, bitsPerByte, similarity, shuffled, mexa, ...tokens, doubleVariance];
  const meanings = (["surface", "parity", "bitsPerByte", "mexa"] as const)
    .filter((score) => record.languages.some((language) => language[score] !== null))
    .map((score) => `${LANGUAGE_COLUMNS[score].title}: ${SCORE_MEANINGS[score]}.`);
  const level = baselinesOf(record.languages).length > 1 ? PAIR_CLASS_COLUMN : resource;
  const classes = shownPairClasses(record);
  return {
    title: "All scores",
    lead: [...(isParallel(record) ? [RANK_LEAD] : []), ...meanings].join(" "),
    body: (
      <>
        <DataTable
          rows={record.languages}
          columns={[LANGUAGE_COLUMN, ...scores, isParallel(record) ? pairs : TEXTS_COLUMN, level, family, script]}
        />
        {classes.length > 0 && <DataTable rows={classes} columns={PAIR_CLASS_COLUMNS} />}
        {classes.length > 0 && leftOutOfClasses(record) && <p class="lead">{leftOutOfClasses(record)}</p>}
      </>
    ),
  };
}

type Languages = readonly Labelled<LanguageResult>[];

const PAPER_BANDS: Guide[] = [
  { value: 0.4, label: "under 0.40", to: "start" },
  { value: 0.6, label: "over 0.60", to: "end" },
];

export function similaritySection(all: Languages): Section | false {
  const languages = all
    .filter(({ similarity }) => similarity)
    .sort((a, b) => b.similarity!.value - a.similarity!.value);
  const scale = linearScale([
    0.3,
    0.7,
    ...languages.flatMap(({ similarity, shuffled }) => [...endsOf(similarity), shuffled ?? 0.5]),
  ]);
  const rows = languages.map((language) => {
    const { label, similarity, shuffled } = language;
    const floor = shuffled !== null && (
      <>
        <Stroke from={scale.at(shuffled)} to={scale.at(similarity!.value)} kind="whisker grey" />
        <Marker look={LOOKS.tick} x={scale.at(shuffled)} />
      </>
    );
    return {
      label,
      figure: decimal(similarity!.value),
      detail: `${withSpan(similarity)}, unrelated texts ${decimal(shuffled)}`,
      marks: [floor, <Interval estimate={similarity} scale={scale} look={resourceLook(language)} />],
    };
  });
  const legend = [...resourceLegend(languages), { ...LOOKS.tick, label: "Unrelated texts" }];
  return (
    rows.length > 0 && {
      title: "Similarity",
      lead: "The Language Ranker paper's score. On the paper's models, high-resource languages scored over 0.60 and low-resource ones often under 0.40. Those bands need not hold here: read each language by its distance from what unrelated texts score.",
      body: (
        <RowChart title="Similarity against its shuffled floor" {...{ legend, scale, rows }} guides={PAPER_BANDS} />
      ),
    }
  );
}

export function tokensSection(all: Languages): Section | false {
  const languages = all.filter(({ tokenRatio }) => tokenRatio !== null).sort((a, b) => b.tokenRatio! - a.tokenRatio!);
  const scale = linearScale([0, 1, ...languages.map(({ tokenRatio }) => tokenRatio!)], {
    label: (tick) => `${tick}×`,
    leastStep: 0.5,
  });
  const rows = languages.map((language) => {
    const [look, end] = [resourceLook(language), scale.at(language.tokenRatio!)];
    return {
      label: language.label,
      figure: times(language.tokenRatio),
      detail: `${times(language.tokenRatio)} the baseline's tokens`,
      marks: [<Stroke from={0} to={end} kind={`range ${look.tone}`} />, <Marker look={look} x={end} />],
    };
  });
  const guides = [{ value: 1, label: "baseline" }];
  return (
    rows.length > 0 && {
      title: "Token cost",
      lead: "More tokens for the same text mean a higher price, slower answers and less room in the context.",
      body: (
        <RowChart
          title="Tokens for each token of the baseline"
          legend={resourceLegend(languages)}
          {...{ scale, rows, guides }}
        />
      ),
    }
  );
}

export function spreadSection(all: Languages, by: keyof LanguageResult["boxes"]): Section | false {
  const languages = all.flatMap((language) => (language.boxes[by] ? { ...language, box: language.boxes[by] } : []));
  const scale = linearScale(languages.flatMap(({ box }) => [box.p5, box.p95]));
  const rows = languages.map(({ label, box, ...language }) => ({
    label,
    figure: decimal(box.p50),
    detail: `half of the pairs score from ${decimal(box.p25)} to ${decimal(box.p75)}`,
    marks: <BoxPlot box={box} at={scale.at} tone={resourceLook(language).tone} />,
  }));
  const legend = resourceLegend(languages).map((entry) => ({ ...entry, shape: "swatch" as const }));
  return (
    rows.length > 0 && {
      title: "Spread",
      lead: "How much single texts differ. A box holds the middle half of them, and its whiskers nine in ten.",
      body: <RowChart title={`${capitalised(by)} of single pairs`} {...{ legend, scale, rows }} />,
    }
  );
}
