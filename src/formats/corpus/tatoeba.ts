import { badInput, quoted } from "../input.js";
import { headerlessRows } from "../table/delimited.js";

const LAYOUT = { cells: 4, name: "Tatoeba's test sets" };
/** A label may be finer than its folder's language: `cmn_Hans` in `fra-zho`. */
const LABEL = /^([a-z]{2,3})(_\w+)?$/i;

/** Two language labels and two sentences a line. Returns the sentences of each of the folder's `sides`. */
export async function readTatoeba(path: string, sides: readonly [string, string]): Promise<[string[], string[]]> {
  const texts: [string[], string[]] = [[], []];
  for await (const [cells, place] of headerlessRows(path, LAYOUT)) {
    const [first, second] = cells.slice(0, 2).map((cell) => {
      const code = LABEL.exec(cell.trim())?.[1];
      if (code) return code.toLowerCase();
      throw badInput(place, `${quoted(cell)} is no language code. Each line of ${LAYOUT.name} starts with two.`);
    });
    const turned = first === sides[1] || second === sides[0];
    texts[0].push(cells[turned ? 3 : 2]!);
    texts[1].push(cells[turned ? 2 : 3]!);
  }
  if (texts[0].length === 0) throw badInput(path, "there are no sentences.");
  return texts;
}
