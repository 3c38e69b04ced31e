import assert from "node:assert/strict";
import { test } from "node:test";
import { calibrate, planTranslations, scoreTranslations } from "../../dist/index.js";
import { scoreRecordSchema } from "../../dist/record/score.js";
import { describePair, withMinimum } from "../../dist/translations/gate/pairs.js";
import { gateLanguages } from "../../dist/translations/gate/verdict.js";
import { openScoredInput } from "../../dist/translations/input/scored-input.js";
import { assertClose } from "../support/close.js";
import { cohereServer } from "../support/cohere-server.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { first, madeUpRows, run, tableFile } from "../support/translation-tables.js";

test("score keeps the input's order and scores, and scores a repeat once", async (t) => {
  const { paid } = await cohereServer(t);
  const row = (language, solution, translation, metricx) => ({
    language,
    segment: "s",
    solution,
    source: "One",
    translation,
    metricx,
  });
  const rows = [row("fr", "z", "Un", 7), row("de", "b", "Eins", 1), row("fr", "a", "Un", 7), row("de", "a", "", 3)];
  const record = scoreRecordSchema.parse(await scoreTranslations(tableFile(rows), { metrics: ["cohere"] }));
  assert.deepEqual(
    record.rows.map(({ cohere, ...rest }) => rest),
    rows,
  );
  assert.deepEqual(
    record.rows.map(({ cohere }) => cohere === null),
    [false, false, false, true],
  );
  assert.equal(record.rows[0].cohere, record.rows[2].cohere);
  assert.equal(paid().length, 3);
});

test("text goes to Cohere only when that is asked for by name", async (t) => {
  const { calls, paid } = await cohereServer(t);
  const rows = madeUpRows({ metrics: ["comet-kiwi", "metricx", "labse"], segments: 20 });
  await run(rows);
  const { steps } = await planTranslations(tableFile(rows), { pairs: ["similarity"] });
  assert.deepEqual([steps.map(({ apiTexts }) => apiTexts), calls.length], [[120], 0]);
  const { languages, metrics } = await run(rows, { pairs: ["similarity"] });
  assert.deepEqual([paid().length, languages[0].pairs.similarity.verdict], [120, "disagrees"]);
  assert.deepEqual(Object.fromEntries(metrics.map(({ id, imported }) => [id, imported])), {
    cohere: false,
    labse: true,
  });
});

test("any two sentence-transformers models make a pair, and saved scores give the same result", async () => {
  const rows = madeUpRows({ metrics: [], segments: 20 });
  const options = { models: { one: fixture("models/bert"), two: fixture("models/xlm-roberta") }, precision: "float32" };
  const thresholds = await calibrate(tableFile(rows), { ...options, pairs: ["one+two"] });
  const direct = (await first(rows, { ...options, thresholds })).pairs["one+two"];
  const scored = await scoreTranslations(tableFile(rows), { ...options, metrics: ["one", "two"] });
  assert.deepEqual((await first(scored.rows, { ...options, thresholds })).pairs["one+two"], direct);
  assertClose(direct.minimum, direct.agreement.value - 0.05, 0.0005);
});

test("an embedding pair stays one when its scores are imported", async () => {
  const models = { one: fixture("models/bert"), two: fixture("models/xlm-roberta") };
  const computed = await calibrate(tableFile(madeUpRows({ metrics: [] })), {
    models,
    precision: "float32",
    pairs: ["one+two"],
  });
  // Each step is significant, and under the 0.4 that embeddings need.
  const rows = madeUpRows({
    metrics: ["one", "two", "xcomet"],
    levels: { a: 0.4, b: 0.2, c: 0 },
    segments: 600,
    noise: 0.05,
  });
  const judge = async (thresholds, options) => {
    const { pairs, languages, warnings } = await run(rows, { thresholds, ...options });
    const leaders = languages[0].ranking.filter(({ rank }) => rank.best === 1).length;
    return [
      Object.values(pairs)[0].kind,
      languages[0].rankedBy.kind,
      leaders > 1,
      /--kinds one=quality,two=quality/.test(warnings),
    ];
  };
  const asEmbedding = ["embedding", "embedding", true, false];
  const asQuality = ["quality", "quality", false, false];
  const derive = (options) => calibrate(tableFile(rows), { pairs: ["one+two"], ...options });

  assert.deepEqual(await judge(computed), asEmbedding);
  const withoutKinds = JSON.parse(JSON.stringify(computed, (_, value) => (value === "embedding" ? undefined : value)));
  assert.deepEqual(await judge(withoutKinds), asEmbedding, "a file from before kinds were stored");
  assert.deepEqual(await judge(await derive()), asEmbedding.with(3, true));
  assert.deepEqual(await judge(await derive(), { kinds: { one: "quality", two: "quality" } }), asQuality);
  assert.deepEqual(await judge(await derive({ kinds: { one: "quality", two: "quality" } })), asQuality);
  assert.deepEqual(await judge(await derive({ pairs: ["xcomet+two"] })), asQuality);
  assert.deepEqual(await judge(await derive({ pairs: ["xcomet+two"], kinds: { two: "embedding" } })), asEmbedding);
  for (const kinds of [{ one: "good" }, { three: "quality" }]) await refuses(derive({ kinds }), /Invalid --kinds/);
});

test("only a narrow miss is scored again at the finer precision", async () => {
  const rows = Object.entries({ de: 0.3, fr: 0.3, es: 9 }).flatMap(([language, noise]) =>
    madeUpRows({ language, noise }).map((row) => ({ ...row, translation: `${language} ${row.translation}` })),
  );
  const exact = new Map(rows.map((row) => [row.translation, row["comet-kiwi"]]));
  const result = (values, signature) => ({
    values: Float64Array.from(values),
    signature: { signature },
    truncated: 0,
  });
  const askedAgain = new Set();
  async function scoreExactly(pairs) {
    for (const { translation } of pairs) askedAgain.add(translation.slice(0, 2));
    return result(
      pairs.map(({ translation }) => exact.get(translation)),
      "exact",
    );
  }
  const rough = ({ translation }, i) =>
    exact.get(translation) + (translation.startsWith("fr") ? 0.14 * Math.sin(i * i) : 0);
  const score = async (pairs) => ({
    ...result(pairs.map(rough), "rough"),
    finer: { agreementLoss: 0.3, score: scoreExactly },
  });

  const scored = await openScoredInput(tableFile(rows), [], {});
  const { grids } = scored.input;
  for (const { scores } of grids) scores.delete("comet-kiwi");
  await scored.complete([{ id: "comet-kiwi", load: async () => ({ score }) }]);
  const pair = withMinimum(describePair("quality", new Map()), new Map(), () => true);
  const results = [...(await gateLanguages(grids, [pair], scored, {})).values()].map(([gate]) => gate.result);
  assert.deepEqual(
    results.map(({ verdict }) => verdict === "agrees"),
    [true, true, false],
  );
  assert.deepEqual(
    results.map(({ rescored }) => rescored),
    [false, true, false],
  );
  assert.deepEqual([...askedAgain], ["fr"]);
  assert.match(scored.header("score", [{ id: "comet-kiwi" }]).signature, /\|comet-kiwi:rough\+exact\|/);
});
