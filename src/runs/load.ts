import { join } from "node:path";
import { badInput, inspect, LIMITS, quoted, unreadable } from "../formats/input.js";
import { readText, streamText } from "../formats/text/decode.js";
import { RECORD_FORMAT } from "../record/common.js";
import { type RecordOf, runRecordSchema, type SavedKind } from "../record/run.js";
import { VERSION } from "../version.js";

export const RECORD_FILE = "run.json";
const KINDS: string[] = runRecordSchema.options.map(({ shape }) => shape.kind.value);

/** Reads a folder that `saveRun` wrote, or a record's JSON. With `kinds`, a run of any other kind is refused. */
export async function loadRun<Kind extends SavedKind = SavedKind>(
  path: string,
  kinds?: readonly Kind[],
): Promise<RecordOf<Kind>> {
  const file = (await inspect(path)).isDirectory() ? join(path, RECORD_FILE) : path;
  const data = await readJson(file);
  const { format, kind } = Object(data) as { format?: unknown; kind?: unknown };
  if (typeof format !== "number" || typeof kind !== "string") {
    throw badInput(file, "this is not a run record. Give a folder written by --out, or the output of --json.");
  }
  if (format > RECORD_FORMAT) {
    const reach = `lingrank ${VERSION} reads up to format ${RECORD_FORMAT}`;
    throw badInput(file, `this record has format ${format}, and ${reach}. Update lingrank to read it.`);
  }
  if (!KINDS.includes(kind)) {
    throw badInput(file, `a result of kind ${quoted(kind)} is not a run record. Those are ${KINDS.join(", ")}.`);
  }
  const { data: record, error } = runRecordSchema.safeParse(data);
  if (error) {
    const { path: field, message } = error.issues[0]!;
    throw badInput(file, `this record is damaged at ${field.join(".")} (${message}).`, error);
  }
  if (kinds && !kinds.some((wanted) => wanted === record.kind)) {
    throw badInput(file, `expected a run of kind ${kinds.join(" or ")}, not ${record.kind}.`);
  }
  return record as RecordOf<Kind>;
}

async function readJson(file: string): Promise<unknown> {
  try {
    return (await inspect(file)).size <= LIMITS.expandedBytes
      ? JSON.parse(await readText(file))
      : await readLongJson(file);
  } catch (error) {
    throw unreadable(file, error, "run record");
  }
}

/** A million scored rows are longer than a string can be. This takes three times as long as `JSON.parse`. */
async function readLongJson(file: string): Promise<unknown> {
  const { JSONParser } = await import("@streamparser/json");
  const parser = new JSONParser({ paths: ["$"], separator: "" });
  const values: unknown[] = [];
  parser.onValue = ({ value }) => values.push(value);
  for await (const piece of streamText(file)) parser.write(piece);
  parser.end();
  return values[0];
}
