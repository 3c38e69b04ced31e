import type { CompressionCodec, PageHeader, SchemaTree } from "hyparquet";
import { decompressPage } from "hyparquet/src/datapage.js";
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from "hyparquet/src/schema.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import { compressors } from "hyparquet-compressors";

/** Writers pad the last bit-packed run, DuckDB to 256 values. */
const PADDING = 1024;

/**
 * Whether the run-length codes of a data page, its levels and its dictionary indices, fit the page's number of values.
 * hyparquet follows any length, and a damaged one keeps it busy for minutes.
 */
export function hasSoundRuns(
  page: Uint8Array,
  header: PageHeader,
  codec: CompressionCodec,
  path: SchemaTree[],
): boolean {
  const second = header.data_page_header_v2;
  const { num_values: count, encoding } = second ?? header.data_page_header!;
  const unpack = (start: number) =>
    second?.is_compressed === false || start === header.uncompressed_page_size
      ? page.subarray(start)
      : decompressPage(page.subarray(start), header.uncompressed_page_size - start, codec, compressors);

  // The second version of a page keeps its levels outside the compressed part, and their lengths in its header.
  const bytes = second ? page : unpack(0);
  const lengths = second && [second.repetition_levels_byte_length, second.definition_levels_byte_length];
  let at = 0;
  for (const [kind, highest] of [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)].entries()) {
    if (!lengths && highest === 0) continue;
    const length = lengths ? lengths[kind]! : viewOf(bytes).getUint32(at, true);
    if (!lengths) at += 4;
    const levels = bytes.subarray(at, at + length);
    if (highest > 0 && countValues(levels, 32 - Math.clz32(highest), count) < count) return false;
    at += length;
  }
  if (!encoding?.endsWith("_DICTIONARY")) return true;
  const indices = second ? unpack(at) : bytes.subarray(at);
  return countValues(indices.subarray(1), indices[0]!, count) >= 0;
}

const viewOf = ({ buffer, byteOffset, byteLength }: Uint8Array) => new DataView(buffer, byteOffset, byteLength);

/** How many values of `bits` each the runs hold, up to about `most`. -1 for a run that cannot be right. */
function countValues(runs: Uint8Array, bits: number, most: number): number {
  const reader = { view: viewOf(runs), offset: 0 };
  let seen = 0;
  while (seen < most && reader.offset < runs.length) {
    const code = readVarInt(reader) >>> 0;
    const [length, isPacked] = [code >>> 1, code % 2 === 1];
    seen += isPacked ? 8 * length : length;
    reader.offset += isPacked ? length * bits : Math.ceil(bits / 8);
  }
  return seen > most + PADDING ? -1 : seen;
}
