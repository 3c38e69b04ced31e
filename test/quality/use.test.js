import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readPyTorchCheckpoint } from "../../dist/formats/weights/pytorch/checkpoint.js";
import { orderErrorRatio } from "../../dist/metrics/quality/handler.js";
import { qualityMetric } from "../../dist/metrics/quality/metric.js";
import { CHECK_GROUPS } from "../../dist/metrics/sample-texts.js";
import { startNode } from "../support/child.js";
import { metered } from "../support/metered.js";
import { useHub } from "../support/mock-hub.js";
import { CLI, fixture } from "../support/paths.js";
import { assertScores, expectedScores, PAIRS, tinyMetricX } from "../support/quality.js";
import { refuses } from "../support/refuses.js";
import { filesIn, scratch } from "../support/scratch.js";
import { tableFile } from "../support/translation-tables.js";

const KIWI = fixture("quality/kiwi-xl");
const EXACT = { device: "cpu", precision: "float32" };
const SHORT = PAIRS.slice(0, 6);
const HPARAMS = readFileSync(join(KIWI, "hparams.yaml"), "utf8");
const BORROWING = HPARAMS.replace("pretrained_model: .", "pretrained_model: b");

/** Kiwi's checkpoint with one string of its pickle swapped for another of the same length. */
function editedCheckpoint(from, to) {
  const checkpoint = readFileSync(join(KIWI, "checkpoints/model.ckpt"), "latin1");
  assert.ok(checkpoint.includes(from));
  return Buffer.from(checkpoint.replace(from, to), "latin1");
}

function editedKiwi(from, to) {
  const folder = scratch();
  cpSync(KIWI, folder, { recursive: true });
  writeFileSync(join(folder, "checkpoints/model.ckpt"), editedCheckpoint(from, to));
  return folder;
}

test("repeats are scored once, int8 passes its check, and a finer score is on offer", async () => {
  const metric = metered(qualityMetric("comet-kiwi", KIWI));
  const once = await metric.score(SHORT, { device: "cpu" });
  const twice = await metric.score([...SHORT, ...SHORT], { device: "cpu" });
  assert.deepEqual([...twice.values], [...once.values, ...once.values]);
  assert.equal(once.tokens, (await metric.score([...SHORT, ...SHORT], { device: "cpu", cache: false })).tokens);
  assert.ok(once.tokens > 0);
  assert.equal(twice.tokens, 0, "cached tokens are not counted");
  assert.equal(once.signature.precision, "int8");

  const finer = await once.finer.score(SHORT);
  assert.equal(finer.signature.precision, "mixed");
  assert.equal(finer.finer, undefined);
  assertScores(finer.values, expectedScores(KIWI).slice(0, 6), 0.0002);
});

test("scores that are close in value but out of order fail the check", () => {
  const rows = (score) => CHECK_GROUPS.flatMap((group) => group.map((_, at) => score(at)));
  const exact = rows((at) => at / 1e6);
  assert.ok(
    orderErrorRatio(
      exact,
      rows((at) => 5 + at),
    ) < 1e-9,
  );
  assert.ok(
    orderErrorRatio(
      exact,
      rows((at) => (at ^ 1) / 1e6),
    ) > 1,
  );
});

test("MetricX is clamped to 0 and 25", async () => {
  const folder = tinyMetricX();
  const { path, offset } = (await readPyTorchCheckpoint(join(folder, "pytorch_model-1.bin"))).tensors.get(
    "lm_head.weight",
  );
  const original = readFileSync(path);
  for (const [factor, end] of [
    [-1, 0],
    [4, 25],
  ]) {
    const bytes = Buffer.from(original);
    const row = offset + 250_089 * 32 * 4;
    for (let at = row; at < row + 32 * 4; at += 4) bytes.writeFloatLE(factor * bytes.readFloatLE(at), at);
    writeFileSync(path, bytes);
    assert.deepEqual(
      [...(await metered(qualityMetric("metricx", folder)).score(SHORT, EXACT)).values],
      Array(6).fill(end),
    );
  }
});

test("a missing tensor, a model that needs references and a model of another kind are refused", async () => {
  const cases = [
    [
      "comet-kiwi",
      editedKiwi("layer.1.output.dense.bias", "layer.1.output.dense.gone"),
      /layer\.1\.output\.dense\.bias/,
    ],
    [
      "comet-kiwi",
      editedKiwi("estimator.ff.6.weight", "estimator.ff.6.absent"),
      /no .*tensor estimator\.ff\.6\.weight/,
    ],
    ["comet-kiwi", editedKiwi("\0\0src", "\0\0ref"), /needs a reference/],
    ["comet-kiwi", fixture("models/bert"), /not a COMET model/],
    ["metricx", join(scratch({ "metricx-23-qe-xl/config.json": "{}" }), "metricx-23-qe-xl"), /another input format/],
    ["metricx", fixture("models/bert"), /model_type is "bert"/],
  ];
  for (const [family, folder, message] of cases) {
    await assert.rejects(metered(qualityMetric(family, folder)).score(SHORT, EXACT), {
      name: "LingrankError",
      message,
    });
  }
});

test("plain sparsemax is sparsemax, unless the checkpoint is older than any COMET that obeyed it", async () => {
  const files = { ...filesIn(KIWI), "hparams.yaml": HPARAMS.replace("sparsemax_patch", "sparsemax") };
  const older = { ...files, "checkpoints/model.ckpt": editedCheckpoint("local_files_only", "some_other_thing") };
  for (const [folder, scores] of [
    [files, "sparsemax.json"],
    [older, "expected.json"],
  ]) {
    const { values } = await metered(qualityMetric("comet-kiwi", scratch(folder))).score(SHORT, EXACT);
    assertScores(values, JSON.parse(files[scores]).slice(0, 6), 0.0001);
  }
});

test("other kinds of COMET model are refused by hparams.yaml, before their weights are downloaded", async (context) => {
  const hub = await useHub(context, filesIn(KIWI));
  for (const [from, to, message] of [
    ["unified_metric", "xcomet_metric", /class_identifier is "xcomet_metric"\. Only a unified_metric/],
    ["unified_metric", "'regression_metric' # quoted", /class_identifier is "regression_metric"/],
    ["- src", "- ref", /needs a reference/],
    ["\n- mt\n- src", " [mt, ref]", /needs a reference/],
    ["sent_layer: mix", "sent_layer: 24", /sent_layer is "24"/],
  ]) {
    hub.files["hparams.yaml"] = HPARAMS.replace(from, to);
    await refuses(metered(qualityMetric("comet-kiwi", "org/other")).plan(SHORT, EXACT), message);
    await refuses(metered(qualityMetric("comet-kiwi", scratch(hub.files))).score(SHORT, EXACT), message);
  }
  assert.ok(hub.downloads().every(({ url }) => url.endsWith("hparams.yaml")));
});

test("Kiwi from the hub: size and licence first, a plan without the weights, and a borrowed tokenizer", async (context) => {
  const read = (name) => readFileSync(join(KIWI, name));
  const own = {
    "hparams.yaml": BORROWING,
    "checkpoints/model.ckpt": editedCheckpoint("X\x01\0\0\0.", "X\x01\0\0\0b"),
  };
  const base = { "config.json": read("config.json"), "sentencepiece.bpe.model": read("sentencepiece.bpe.model") };
  const hub = await useHub(context, own);
  hub.intercept = ({ url }) => {
    hub.files = url.includes("/org/kiwi/") ? own : base;
  };
  const fetchedWeights = () => hub.downloads().some(({ url }) => url.endsWith(".ckpt"));
  const notices = [];
  const onProgress = ({ message }) => message && notices.push([message, fetchedWeights()]);
  const metric = metered(qualityMetric("comet-kiwi", "org/kiwi"));

  assert.equal((await metric.plan(SHORT, EXACT)).downloadBytes, own["checkpoints/model.ckpt"].length);
  assert.equal(fetchedWeights(), false);

  const { values } = await metric.score(SHORT, { ...EXACT, onProgress });
  assertScores(values, expectedScores(KIWI).slice(0, 6), 0.0001);
  assert.equal(notices.length, 1);
  assert.match(notices[0][0], /org\/kiwi is a download of 286 kB.*non-commercial.*HF_TOKEN/);
  assert.equal(notices[0][1], false);
});

for (const [family, lent] of [
  ["comet-kiwi", /^(config\.json|sentencepiece)/],
  ["metricx", /^(spiece|tokenizer)/],
]) {
  test(`the repository that lends ${family} its tokenizer is pinned, signed and found again offline`, async (context) => {
    const folder = family === "metricx" ? tinyMetricX() : editedKiwi("X\x01\0\0\0.", "X\x01\0\0\0b");
    const files = Object.entries({ ...filesIn(folder), "hparams.yaml": BORROWING });
    const [lender, own] = [true, false].map((isLent) =>
      Object.fromEntries(files.filter(([name]) => lent.test(name) === isLent)),
    );
    const hub = await useHub(context, own);
    hub.intercept = ({ url }) => {
      hub.files = url.includes(`/org/${family}/`) ? own : lender;
    };
    const score = () => metered(qualityMetric(family, `org/${family}`)).score(SHORT, EXACT);
    const first = await score();
    hub.files = lender;
    assert.ok(first.signature.model.endsWith(`+${hub.commit()}`), first.signature.model);
    assert.equal(
      hub.requests.filter(({ url }) => url.includes("/revision/")).length,
      2,
      "each branch is resolved once",
    );

    lender["README.md"] = "The lender has moved on.";
    const moved = await score();
    assert.notEqual(moved.signature.model, first.signature.model);
    assert.equal(moved.tokens, first.tokens);

    process.env.HF_HUB_OFFLINE = "1";
    const offline = await score();
    assert.deepEqual([offline.signature, offline.tokens], [moved.signature, 0]);
  });
}

test("a refusal by the hub names the licence and the other ways", async (context) => {
  const hub = await useHub(context, {});
  hub.intercept = (_, response) => response.writeHead(403, { "x-error-code": "GatedRepo" }).end();
  await assert.rejects(metered(qualityMetric("comet-kiwi", "org/gated")).score(SHORT, EXACT), {
    code: "gated",
    message: /accept the terms at.*non-commercial.*import its scores.*--pairs reference.*metricx\+judge/s,
  });
});

test("verify passes on COMET's own scores, and fails on another model's", async () => {
  const verify = (scores, ...flags) => {
    const rows = SHORT.map((pair, at) => ({ language: "de", solution: `s${at}`, ...pair, "CometKiwi-XL": scores[at] }));
    return startNode([CLI, "verify", tableFile(rows), "--models", `comet-kiwi=${KIWI}`, ...flags]).ended;
  };
  const right = await verify(expectedScores(KIWI), "--json");
  const [check] = JSON.parse(right.stdout).checks;
  assert.deepEqual([right.status, check.passed, check.translations, check.order], [0, true, 6, 1]);

  const wrong = await verify(expectedScores(fixture("quality/kiwi")));
  assert.equal(wrong.status, 3);
  assert.match(wrong.stdout, /comet-kiwi .* FAILED/);
});
