import { shuffled } from "../../dist/stats/random.js";
import { scratch } from "./scratch.js";

const WORDS = "the ferry leaves at seven and last one comes back before harbour lights go out for night".split(" ");
const pick = (seed) => shuffled(WORDS, seed).slice(0, 3 + (seed % 6));

/**
 * Word salad that even a model with random weights can rank, because shared words give similar states.
 * `deu` keeps all of an English line's words, `fra` keeps half and `swh` is unrelated to it.
 */
export function madeUpTexts(lines) {
  const column = (words) => Array.from({ length: lines }, (_, line) => words(pick(line), line).join(" "));
  return {
    eng: column((words) => words),
    deu: column((words) => [...words, "ab"]),
    fra: column((words, line) => [...words.slice(0, words.length / 2), ...pick(line + 5000).slice(0, 3), "7"]),
    swh: column((_, line) => pick(7 * line + 9000)),
  };
}

/** A folder of line-aligned files. */
export function corpusFolder(texts) {
  return scratch(
    Object.fromEntries(Object.entries(texts).map(([id, lines]) => [`${id}.txt`, `${lines.join("\n")}\n`])),
  );
}

/** Three groups, with gaps, identical sides and a repeated pair in `fra`. */
export function untidyTexts() {
  const texts = madeUpTexts(260);
  for (const line of [3, 77, 150]) texts.fra[line] = "";
  for (const line of [10, 11, 200, 201]) texts.fra[line] = texts.eng[line];
  for (const lines of Object.values(texts)) lines.fill(lines[20], 20, 26);
  return texts;
}
