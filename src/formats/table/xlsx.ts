import { posix } from "node:path";
import { crc32 } from "node:zlib";
import { type Entry, openPromise } from "yauzl";
import { badInput, LIMITS, overLimit, quoted, requireFile, unreadable } from "../input.js";
import { decodeText } from "../text/decode.js";
import { parseXml, type XmlHandlers } from "../text/xml.js";
import { underHeader } from "./header.js";
import type { RowBlock } from "./sheet.js";
import { readCells, readPercentStyles, readSharedStrings } from "./xlsx-cells.js";

/** Every visible sheet, in the workbook's order. */
export async function* xlsxBlocks(path: string, expected: readonly string[]): AsyncGenerator<RowBlock> {
  await requireFile(path);
  let parts: Parts | undefined;
  try {
    parts = await openParts(path);
    const workbook = [...(await parts.relations("")).values()].find(({ type }) => type === "officeDocument");
    if (!workbook) throw badInput(path, "this is not an xlsx workbook.");
    const relations = await parts.relations(workbook.part);
    const partOf = (wanted: string) => [...relations.values()].find(({ type }) => type === wanted)?.part;
    const [strings, styles] = [partOf("sharedStrings"), partOf("styles")];
    const shared = {
      strings: strings ? await readSharedStrings(parts, strings) : [],
      percentStyles: styles ? await readPercentStyles(parts, styles) : [],
    };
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
      yield* underHeader(grid, [await readCells(parts, relation.part, place, shared)], expected);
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

/** The XML parts of an Office Open XML file. Nothing is unpacked to disk. */
export interface Parts {
  parse(part: string, handlers: XmlHandlers): Promise<void>;
  /** The parts that `part` refers to, by id. The package's own references belong to the part "". */
  relations(part: string): Promise<Map<string, { type: string; part: string }>>;
  close(): void;
}

/** yauzl leaves the checksum to its caller, and a flipped bit can leave the XML well-formed. */
async function* checked(path: string, stream: AsyncIterable<Buffer>, checksum: number): AsyncGenerator<Buffer> {
  let sum = 0;
  for await (const bytes of stream) {
    sum = crc32(bytes, sum);
    yield bytes;
  }
  if (sum !== checksum) throw badInput(path, "this workbook is damaged: its checksum is wrong.");
}

async function openParts(path: string): Promise<Parts> {
  const zip = await openPromise(path, { autoClose: false });
  const entries = new Map<string, Entry>();
  let expanded = 0;
  try {
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
  } catch (error) {
    zip.close();
    throw error;
  }

  async function parse(part: string, handlers: XmlHandlers): Promise<void> {
    const entry = entries.get(part.toLowerCase());
    if (!entry) throw badInput(path, `this is not an xlsx workbook: it lacks ${part}.`);
    // yauzl stops an entry that outgrows the size it declares.
    expanded += entry.uncompressedSize;
    if (expanded > LIMITS.expandedBytes) throw overLimit(path, "what it unpacks to", LIMITS.expandedBytes, "bytes");
    const stream = await zip.openReadStreamPromise(entry);
    const place = `${path} (${part})`;
    await parseXml(place, decodeText(place, checked(path, stream, entry.crc32)), handlers);
  }

  async function relations(part: string) {
    const folder = posix.dirname(`/${part}`);
    const found = new Map<string, { type: string; part: string }>();
    await parse(posix.join(folder, "_rels", `${posix.basename(part)}.rels`).slice(1), {
      open(name, { Id = "", Type = "", Target = "" }) {
        if (name === "Relationship")
          found.set(Id, { type: posix.basename(Type), part: posix.resolve(folder, Target).slice(1) });
      },
    });
    return found;
  }

  return { parse, relations, close: () => zip.close() };
}
