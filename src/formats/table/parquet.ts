import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { LIMITS, overLimit, requireFile, unreadable } from "../input.js";
import { objectRows } from "./objects.js";
import type { RowBlock } from "./sheet.js";

/** hyparquet's own decoder is lenient. The format's strings are always UTF-8, and have no byte-order mark. */
const utf8 = new TextDecoder("utf-8", { fatal: true });
const parsers = { stringFromBytes: (bytes: Uint8Array) => bytes && utf8.decode(bytes) };

/** One row group at a time. */
export async function* parquetBlocks(path: string): AsyncGenerator<RowBlock> {
  await requireFile(path);
  const toBlock = objectRows(path, "row");
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      if (group.total_byte_size > LIMITS.expandedBytes)
        throw overLimit(path, "a row group", LIMITS.expandedBytes, "bytes");
      if (Number(group.num_rows) * group.columns.length > LIMITS.cells)
        throw overLimit(path, "a row group", LIMITS.cells, "cells");
      const rowEnd = rowStart + Number(group.num_rows);
      const objects = await parquetReadObjects({ file, metadata, compressors, parsers, rowStart, rowEnd });
      yield toBlock(objects);
      rowStart += objects.length;
    }
    if (rowStart !== Number(metadata.num_rows)) throw new Error(`it has ${rowStart} of its ${metadata.num_rows} rows`);
  } catch (error) {
    throw unreadable(path, error, "Parquet file");
  }
}
