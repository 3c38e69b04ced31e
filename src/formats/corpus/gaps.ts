import type { TextFile } from "../text/lines.js";

/** WMT's test sets start with a line that shows whether a model was trained on them. */
export const isCanary = (line = ""): boolean => line.startsWith("CANARY GUID");

/** In the eBible corpus, a verse that was translated together with the one before. */
const isRange = (line = "") => line.trim() === "<range>";

/** Empties the lines that are no sentence and, in parallel text, those that translate more than their own row. */
export function withGaps({ place, lines }: TextFile, isParallel: boolean): TextFile {
  const isGap = (line: string, row: number) =>
    isCanary(line) || isRange(line) || (isParallel && isRange(lines[row + 1]));
  return { place, lines: lines.map((line, row) => (isGap(line, row) ? "" : line)) };
}
