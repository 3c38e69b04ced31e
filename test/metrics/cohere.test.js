import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { cohereMetric } from "../../dist/metrics/cohere/metric.js";
import { RateLimit } from "../../dist/net/http.js";
import { assertClose } from "../support/close.js";
import { cohereServer, KEY, vectorOf } from "../support/cohere-server.js";
import { setEnvironment } from "../support/environment.js";
import { metered } from "../support/metered.js";
import { serve } from "../support/mock-hub.js";
import { fixture } from "../support/paths.js";

const metric = metered(cohereMetric("embed-multilingual-v3.0"));
const pairsOf = (count) =>
  Array.from({ length: count }, (_, i) => ({ source: `source ${i % 10}`, translation: `text ${i}` }));
const busy = (status, wait = "0") => ({ status, headers: { "retry-after": wait } });

function cosine({ source, translation }) {
  const [a, b] = [vectorOf(source), vectorOf(translation)];
  return a.reduce((sum, value, i) => sum + value * b[i], 0) / Math.hypot(...a) / Math.hypot(...b);
}

test("scores are cosines, sent in batches after a notice of how many", async (t) => {
  const { calls } = await cohereServer(t);
  const notices = [];
  const onProgress = ({ type, message }) => type === "notice" && notices.push([message, calls.length]);
  const pairs = pairsOf(200);
  const { values, tokens } = await metric.score(pairs, { onProgress });
  for (const [i, pair] of pairs.entries()) assert.ok(Math.abs(values[i] - cosine(pair)) < 1e-6);
  assert.deepEqual(
    calls.map(({ texts }) => texts.length),
    [96, 96, 18],
  );
  assert.deepEqual(notices, [["Sending 210 texts to Cohere (embed-multilingual-v3.0).", 0]]);
  assert.equal(tokens, 630);
});

test("no text is paid for twice, even after a failure half way", async (t) => {
  const { paid } = await cohereServer(t, [null, { status: 400, body: { message: "no credit" } }]);
  await assert.rejects(metric.score(pairsOf(200), {}), { code: "service", message: /400 \(no credit\)/ });
  assert.equal((await metric.plan(pairsOf(200), {})).apiTexts, 210 - 96);
  await metric.score(pairsOf(200), {});
  await metric.score(pairsOf(201), {});
  assert.equal(paid().length, 211);
  assert.equal(new Set(paid()).size, 211);
});

test("a plan sends nothing, and cached vectors need no key", async (t) => {
  const { calls } = await cohereServer(t);
  await metric.score(pairsOf(5), {});
  delete process.env.CO_API_KEY;
  assert.equal((await metric.plan(pairsOf(6), {})).apiTexts, 2);
  assert.equal((await metric.score(pairsOf(5), {})).values.length, 5);
  await assert.rejects(metric.score(pairsOf(6), {}), /CO_API_KEY/);
  assert.equal(calls.length, 1);
});

// The fixture is what commit e5f0004 stored for these texts, from the vectors of `vectorOf`.
test("vectors that were paid for under score cache v1 are still found", async (t) => {
  const { calls } = await cohereServer(t);
  cpSync(fixture("cache-v1"), process.env.LINGRANK_CACHE, { recursive: true });
  delete process.env.CO_API_URL;
  delete process.env.CO_API_KEY;
  const { values } = await metric.score(pairsOf(3), {});
  assertClose([...values], pairsOf(3).map(cosine), 1e-6);
  assert.equal(calls.length, 0);
});

test("calls go through the user's proxy, as downloads do", async (t) => {
  const { calls } = await cohereServer(t);
  const proxy = await serve((_, response) => response.end('{ "embeddings": { "float": [[1, 0], [1, 1]] } }'));
  t.after(proxy.close);
  setEnvironment(t, { http_proxy: proxy.url, no_proxy: "", NO_PROXY: "" });
  assertClose((await metric.score(pairsOf(1), {})).values[0], Math.SQRT1_2, 1e-6);
  assert.deepEqual([proxy.requests.map(({ url }) => url), calls], [[`${process.env.CO_API_URL}/v2/embed`], []]);
});

test("empty texts are not sent and get no score", async (t) => {
  const { paid } = await cohereServer(t);
  const { values } = await metric.score(
    [
      { source: "a", translation: " " },
      { source: "a", translation: "b" },
    ],
    {},
  );
  assert.deepEqual(Array.from(values, Number.isNaN), [true, false]);
  assert.deepEqual(paid(), ["a", "b"]);
});

test("rate limits, server errors and lost connections are retried", async (t) => {
  const { calls } = await cohereServer(t, ["hang up", busy(429), busy(503), busy(408)]);
  const [pair] = pairsOf(1);
  assert.ok(Math.abs((await metric.score([pair], {})).values[0] - cosine(pair)) < 1e-6);
  assert.equal(calls.length, 5);
});

test("retries end with the service's own message", async (t) => {
  const { calls } = await cohereServer(t, Array(20).fill(busy(429)));
  await assert.rejects(metric.score(pairsOf(1), {}), { code: "service", message: /429 \(try later\)/ });
  assert.equal(calls.length, 8);
});

test("the wait that the service asks for can be cancelled", async (t) => {
  await cohereServer(t, [busy(429, "45")]);
  const controller = new AbortController();
  const onProgress = ({ message }) => message?.endsWith("Trying again in 45 s.") && controller.abort();
  await assert.rejects(metric.score(pairsOf(1), { signal: controller.signal, onProgress }), { name: "AbortError" });
});

test("a reply without a usable vector for each text is refused and not cached", async (t) => {
  const replies = [
    [[1, 2]],
    [
      [1, 2],
      [0, 0],
    ],
    [[1, 2], [1]],
    undefined,
  ].map((float) => ({ status: 200, body: { embeddings: { float } } }));
  await cohereServer(t, [...replies]);
  for (const _ of replies) await assert.rejects(metric.score(pairsOf(1), {}), { code: "service" });
  assert.equal((await metric.plan(pairsOf(1), {})).apiTexts, 2);
});

test("the key appears in no error, result or cache file", async (t) => {
  await cohereServer(t);
  assert.ok(!inspect(await metric.score(pairsOf(3), {})).includes(KEY));
  const files = readdirSync(process.env.LINGRANK_CACHE, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  assert.ok(files.length > 0);
  for (const file of files) assert.ok(!readFileSync(join(file.parentPath, file.name)).includes(KEY));

  for (const key of ["wrong-secret", "wrong\nsecret"]) {
    process.env.CO_API_KEY = key;
    const error = await metric.score(pairsOf(9), {}).catch((caught) => caught);
    assert.match(error.message, /CO_API_KEY/);
    assert.ok(!inspect(error, { depth: 9 }).includes("secret"));
  }
});

test("no minute holds more than 2,000 texts", () => {
  const pace = new RateLimit(2000);
  const times = [];
  for (let now = 0; times.length < 70; now += 500) {
    now += pace.book(96, now);
    times.push(now);
  }
  assert.equal(times[19], 19 * 500);
  assert.equal(times[20], 60_000);
  for (const start of times)
    assert.ok(96 * times.filter((time) => time >= start && time < start + 60_000).length <= 2000);
});
