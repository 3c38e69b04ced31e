import assert from "node:assert/strict";
import { test } from "node:test";
import { readHumanRatings } from "../../dist/formats/translations/ratings.js";
import { rankTranslations } from "../../dist/index.js";
import { mean } from "../../dist/stats/descriptive.js";
import { dataPath, needs } from "./needs.js";

const WMT23 = dataPath("wmt/mt-metrics-eval-v2");

/** Lets a pair of metrics judge each two of WMT23's systems by themselves, from the organisers' scores. */
export function testFieldsOfTwo(pair, least) {
  test(
    `WMT23: of 132 fields of two, ${pair} answers ${least} or more, and MQM reverses at most 2`,
    needs("wmt/mt-metrics-eval-v2"),
    async (t) => {
      const ratings = (await readHumanRatings(WMT23)).files.flat();
      const count = { fields: 0, answered: 0, reversed: 0 };
      for (const { id, solutions } of (await rankTranslations(WMT23)).languages) {
        const names = solutions.map(({ solution }) => solution);
        const mqm = (name) =>
          mean(
            ratings.flatMap(({ language, solution, rating }) => (language === id && solution === name ? rating : [])),
          );
        for (const field of names.flatMap((name, at) => names.slice(at + 1).map((rival) => [name, rival]))) {
          const [language] = (await rankTranslations(WMT23, { languages: [id], solutions: field, pairs: [pair] }))
            .languages;
          const winner = language.solutions.find(({ beats }) => beats.length > 0);
          assert.ok(language.documents > 20);
          count.fields++;
          if (winner) count.answered++;
          if (winner && mqm(winner.solution) < mqm(winner.beats[0])) count.reversed++;
        }
      }
      t.diagnostic(JSON.stringify(count));
      assert.ok(count.fields === 132 && count.answered >= least && count.reversed <= 2);
    },
  );
}
