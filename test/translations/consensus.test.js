import { test } from "node:test";
import { readInput } from "../../dist/translations/input/read.js";
import { chrfConsensus, completeness } from "../../dist/translations/ranking/embedding-signals.js";
import { assertClose } from "../support/close.js";
import { tableFile } from "../support/translation-tables.js";

async function gridOf(texts) {
  const rows = texts.map((translation, i) => ({ language: "de", solution: `s${i}`, source: "Source", translation }));
  return (await readInput(tableFile(rows), [], {})).grids[0];
}

test("with one other translation, consensus is sacrebleu's chrF, and a repeat adds no weight", async () => {
  const [a, b] = ["Die Katze sitzt auf der Matte, die Katze schläft.", "Eine Katze saß auf der Matte."];
  // sacrebleu.sentence_chrf(a, [b]).score / 100, and the reverse.
  assertClose(
    chrfConsensus(await gridOf([a, b, b, ""])),
    [0.5334616639, 0.37984259094, 0.37984259094, Number.NaN],
    1e-9,
  );
});

test("completeness counts only what falls short of the median length", async () => {
  assertClose(completeness(await gridOf(["ab", "ab cd", "abcdefgh"])), [Math.log(2 / 4), 0, 0], 1e-12);
});
