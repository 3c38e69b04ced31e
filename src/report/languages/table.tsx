import { LANGUAGE_COLUMN, RANK_MEANING } from "../../present/columns.js";
import {
  baselinesOf,
  isParallel,
  LANGUAGE_COLUMNS,
  PAIR_CLASS_COLUMN,
  PAIR_CLASS_COLUMNS,
  SCORE_MEANINGS,
  shownPairClasses,
  TEXTS_COLUMN,
} from "../../present/languages.js";
import type { LanguagesRecord } from "../../record/languages.js";
import { DataTable } from "../parts/table.js";
import type { Section } from "../run-page.js";

export const RANK_LEAD = `A rank of ${RANK_MEANING}. Intervals are 95%.`;

export function tableSection(record: LanguagesRecord): Section {
  const { rank, alignment, similarity, shuffled, mexa, tokenRatio, doubleVariance, pairs, resource, family, script } =
    LANGUAGE_COLUMNS;
  const scores = [rank, alignment, similarity, shuffled, mexa, tokenRatio, doubleVariance];
  const level = baselinesOf(record.languages).length > 1 ? PAIR_CLASS_COLUMN : resource;
  const classes = shownPairClasses(record);
  return {
    title: "All scores",
    lead: isParallel(record) && `${RANK_LEAD} MEXA is ${SCORE_MEANINGS.mexa}.`,
    body: (
      <>
        <DataTable
          rows={record.languages}
          columns={[LANGUAGE_COLUMN, ...scores, isParallel(record) ? pairs : TEXTS_COLUMN, level, family, script]}
        />
        {classes.length > 0 && <DataTable rows={classes} columns={PAIR_CLASS_COLUMNS} />}
      </>
    ),
  };
}
