import { badInput, LIMITS, overLimit } from "../input.js";
import { unguard } from "./csv-writer.js";
import type { Rows } from "./sheet.js";

export interface Dialect {
  delimiter: string;
  /** False for tab-separated text in which a quote is just a character. */
  quoting: boolean;
}

const QUOTE = 34;
const SPACE = 32;

/** Turns lines into RFC 4180 records. A quote inside a cell that does not start with one is text. */
export class RecordTokenizer {
  private line = 0;
  private recordLine = 0;
  private cells: string[] = [];
  /** The start of a quoted cell that goes on in the next line. */
  private open: string | null = null;

  constructor(
    private readonly place: string,
    private readonly dialect: Dialect,
  ) {}

  push(lines: readonly string[]): Rows<string> {
    const records: Rows<string> = { rows: [], lines: [] };
    for (const line of lines) {
      this.line++;
      if (this.open === null) [this.cells, this.recordLine] = [[], this.line];
      if (!this.readLine(line)) continue;
      records.rows.push(this.cells);
      records.lines.push(this.recordLine);
    }
    return records;
  }

  end(): void {
    if (this.open !== null) throw badInput(this.here(), "a quote opens here and never closes.");
  }

  private here(): string {
    return `${this.place}, line ${this.recordLine}`;
  }

  /** Whether the line completes the record. */
  private readLine(line: string): boolean {
    const { delimiter, quoting } = this.dialect;
    for (let start = 0; ; ) {
      let first = start;
      while (line.charCodeAt(first) === SPACE) first++;
      let end: number;
      if (this.open !== null) end = this.readQuoted(line, 0);
      else if (quoting && line.charCodeAt(first) === QUOTE) end = this.readQuoted(line, first + 1);
      else {
        end = line.indexOf(delimiter, start);
        if (end < 0) end = line.length;
        this.cells.push(unguard(line.slice(start, end)));
      }
      if (end < 0) return false;
      if (end === line.length) return true;
      start = end + 1;
    }
  }

  /** The index of the delimiter or line end after the cell, or -1 if the cell goes on. */
  private readQuoted(line: string, start: number): number {
    let close = line.indexOf('"', start);
    while (close >= 0 && line.charCodeAt(close + 1) === QUOTE) close = line.indexOf('"', close + 2);
    const text = (this.open ?? "") + line.slice(start, close < 0 ? undefined : close).replaceAll('""', '"');
    if (text.length > LIMITS.lineLength) throw overLimit(this.here(), "the cell", LIMITS.lineLength, "characters");
    this.open = close < 0 ? `${text}\n` : null;
    if (close < 0) return -1;
    this.cells.push(unguard(text));
    let end = close + 1;
    while (line.charCodeAt(end) === SPACE) end++;
    if (end === line.length || line[end] === this.dialect.delimiter) return end;
    throw badInput(
      this.here(),
      `text follows the closing quote of cell ${this.cells.length}. Put the whole cell in quotes and double the quotes inside it.`,
    );
  }
}
