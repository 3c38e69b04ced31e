import { badInput, quoted, requireFile, unreadable } from "../input.js";
import { underHeader } from "./header.js";
import type { RowBlock } from "./sheet.js";
import { readCells, readSharedStrings } from "./xlsx-cells.js";
import { openParts, type Parts } from "./xlsx-parts.js";

/** Every visible sheet, in the workbook's order. */
export async function* xlsxBlocks(path: string, expected: readonly string[]): AsyncGenerator<RowBlock> {
  await requireFile(path);
  let parts: Parts | undefined;
  try {
    parts = await openParts(path);
    const workbook = [...(await parts.relations("")).values()].find(({ type }) => type === "officeDocument");
    if (!workbook) throw badInput(path, "this is not an xlsx workbook.");
    const relations = await parts.relations(workbook.part);
    const shared = [...relations.values()].find(({ type }) => type === "sharedStrings");
    const strings = shared ? await readSharedStrings(parts, shared.part) : [];
    const sheets = await visibleSheets(parts, workbook.part);
    for (const { name, id } of sheets) {
      const relation = relations.get(id);
      if (relation?.type !== "worksheet") continue;
      const place = `${path}, sheet ${quoted(name)}`;
      const grid = {
        place,
        name,
        siblings: sheets.length - 1,
        semicolons: false,
        at: (row: number) => `${place}, row ${row}`,
      };
      yield* underHeader(grid, [await readCells(parts, relation.part, place, strings)], expected);
    }
  } catch (error) {
    throw unreadable(path, error, "xlsx workbook");
  } finally {
    parts?.close();
  }
}

async function visibleSheets(parts: Parts, workbook: string): Promise<{ name: string; id: string }[]> {
  const sheets: { name: string; id: string }[] = [];
  await parts.parse(workbook, {
    open(element, attributes) {
      if (element !== "sheet" || (attributes.state ?? "visible") !== "visible") return;
      const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
      sheets.push({ name: attributes.name ?? "", id: id ?? "" });
    },
  });
  return sheets;
}
