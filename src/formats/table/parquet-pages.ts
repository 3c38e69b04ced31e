import { crc32 } from "node:zlib";
import type { AsyncBuffer, ColumnMetaData, SchemaElement } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { getSchemaPath } from "hyparquet/src/schema.js";
import { LIMITS } from "../input.js";
import { hasSoundRuns } from "./parquet-runs.js";

/**
 * Throws unless a column's pages lie inside it, hold the values that it promises, and match any checksums that they carry.
 * hyparquet checks none of this: it would drop rows, or pass on damaged text.
 */
export async function checkPages(file: AsyncBuffer, column: ColumnMetaData, schema: SchemaElement[]): Promise<void> {
  const damaged = (what: string) => new Error(`column ${column.path_in_schema.join(".")} is damaged: ${what}`);
  const start = Number(column.dictionary_page_offset || column.data_page_offset);
  const end = start + Number(column.total_compressed_size);
  if (!(start >= 0 && start <= end && end <= file.byteLength)) throw damaged("it lies outside the file");

  const bytes = new Uint8Array(await file.slice(start, end));
  const reader = { view: new DataView(bytes.buffer), offset: 0 };
  const path = getSchemaPath(schema, column.path_in_schema);
  let [values, expanded] = [0, 0];
  while (values < column.num_values) {
    const header = parquetHeader(reader);
    const { compressed_page_size: size, uncompressed_page_size: fullSize, crc } = header;
    const data = header.data_page_header ?? header.data_page_header_v2;
    const count = (data ?? header.dictionary_page_header)?.num_values ?? Number.NaN;
    const page = bytes.subarray(reader.offset, reader.offset + size);
    expanded += fullSize;
    if (page.length !== size || !(fullSize >= 0 && expanded <= LIMITS.expandedBytes))
      throw damaged("a page has the wrong size");
    if (!(count >= 0 && count <= LIMITS.cells)) throw damaged("a page has the wrong number of values");
    if (crc !== undefined && crc >>> 0 !== crc32(page)) throw damaged("a page's checksum is wrong");
    if (data && !hasSoundRuns(page, header, column.codec, path)) throw damaged("a run of values has the wrong length");
    reader.offset += size;
    values += data?.num_values ?? 0;
  }
  if (values !== Number(column.num_values)) throw damaged("its pages hold more values than it declares");
}
