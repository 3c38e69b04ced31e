import { badInput, quotedList } from "../input.js";
import { COLUMN_NAMES } from "../table/column-names.js";
import { scoreAt } from "../table/numbers.js";
import { streamTable } from "../table/read.js";
import { labelAt, type RowBlock, type Sheet } from "../table/sheet.js";
import type { TableBuilder } from "./builder.js";
import type { TranslationRow } from "./language-builder.js";
import { withoutMarkup } from "./markup.js";
import type { Given } from "./pattern.js";
import {
  findLayout,
  holdsTranslations,
  type LabelSource,
  type SolutionColumns,
  type TableLayout,
} from "./table-layout.js";

/** A long table (a row per translation) or a wide one (a column per solution), in any table format. */
export async function addTable(builder: TableBuilder, path: string, given: Given = {}): Promise<void> {
  const { columns = {}, signal } = builder.options;
  const expected = [...Object.values(COLUMN_NAMES).flat(), ...Object.values(columns), ...builder.metrics];
  const layouts = new Map<Sheet, TableLayout>();
  const skipped: RowBlock[] = [];
  for await (const block of streamTable(path, expected)) {
    signal?.throwIfAborted();
    const { sheet } = block;
    if (block.rows.length === 0) continue;
    if (sheet.name !== null && !holdsTranslations(sheet, columns)) {
      skipped.push(block);
      continue;
    }
    const layout = layouts.get(sheet) ?? findLayout(block, builder, given);
    if (layout.wide && !layouts.has(sheet)) checkWide(block, layout);
    layouts.set(sheet, layout);
    builder.dropsEmptySolutions ||= layout.wide;
    addRows(builder, block, layout, given.document);
  }
  // With no usable sheet, the first one's fault is the message.
  if (layouts.size === 0 && skipped[0]) findLayout(skipped[0], builder, given);
  if (skipped.length > 0) {
    builder.warn(
      `Sheets without a source or segment column were left out: ${quotedList(skipped.map(({ sheet }) => sheet.name!))}.`,
    );
  }
}

/** A long table whose columns have unknown names looks like a wide one, but for its repeated sources. */
function checkWide({ sheet, rows }: RowBlock, { language, source, slots }: TableLayout): void {
  const segments = new Set(rows.map((row) => `${typeof language === "number" ? row[language] : ""}\n${row[source]}`));
  // Sorted by solution, such a table repeats a solution's name instead.
  const isConstant = ({ translation }: SolutionColumns) =>
    new Set(rows.map((row) => row[translation])).size === 1 && rows[0]![translation] !== "";
  if (segments.size > rows.length / 2 && !(rows.length >= 20 && slots.some(isConstant))) return;
  throw badInput(
    sheet.place,
    `the rows repeat too much for ${quotedList(slots.map(({ solution }) => String(solution)))} to be one solution each. Name the columns with --columns solution=TITLE,translation=TITLE, or remove those that hold no translations.`,
  );
}

function addRows(
  builder: TableBuilder,
  { sheet, rows, lines }: RowBlock,
  layout: TableLayout,
  document?: string,
): void {
  let row = rows[0]!;
  let line = 0;
  const label = (where: LabelSource) => (typeof where === "string" ? where : labelAt(sheet, row, where, line));
  const text = (column: number) => (column < 0 ? null : withoutMarkup(String(row[column])));
  const scores = builder.metrics.map(() => Number.NaN);
  // One entry serves every row: the builder copies what it keeps.
  const entry: TranslationRow = {
    segment: null,
    solution: "",
    source: null,
    translation: null,
    scores,
    place: () => sheet.at(line),
  };
  for (let index = 0; index < rows.length; index++) {
    row = rows[index]!;
    line = lines[index]!;
    const language = label(layout.language);
    entry.segment = layout.segment < 0 ? null : inDocument(document, label(layout.segment));
    entry.source = text(layout.source);
    for (const slot of layout.slots) {
      entry.solution = label(slot.solution);
      entry.translation = text(slot.translation);
      if (layout.wide) scores.fill(Number.NaN);
      for (const { metric, column, negated } of slot.scores) {
        const score = scoreAt(sheet, row, column, line);
        scores[metric] = negated ? 0 - score : score;
      }
      builder.add(language, entry);
    }
  }
}

export const inDocument = (document: string | undefined, segment: string): string =>
  document ? `${document}/${segment}` : segment;
