import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { checkRunFolder, loadRun, planTranslate, renderReport, saveRun, translate } from "../../dist/index.js";
import { shield } from "../../dist/translate/shield.js";
import { startNode, until } from "../support/child.js";
import { setEnvironment } from "../support/environment.js";
import { CLI } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { filesIn, scratch } from "../support/scratch.js";
import {
  busy,
  completion,
  deeplServer,
  googleError,
  googleServer,
  KEY,
  openaiError,
  openaiServer,
} from "../support/service-servers.js";

const sourceOf = (texts) =>
  join(scratch({ "en.jsonl": texts.map((text, at) => JSON.stringify({ id: `s${at}`, text })).join("\n") }), "en.jsonl");
const numbered = (count) => Array.from({ length: count }, (_, at) => `text ${at}`);
const run = (texts, solutions, options) =>
  translate(sourceOf(texts), { from: "en", into: ["de"], with: solutions, ...options });
const textsOf = ({ rows }) => rows.map(({ translation }) => translation);
const cli = (...args) => startNode([CLI, "translate", ...args]);

const MARKED = {
  "Hello {name}, you have %1$d <b class='x'>new</b> files": "HELLO {name}, YOU HAVE %1$d <b class='x'>NEW</b> FILES",
  'It\'s "a" &amp; b < c & d': 'IT\'S "A" &AMP; B < C & D',
  " one\n\n  two<br>three\u0007 ": " ONE\n\n  TWO<br>THREE\u0007 ",
  "<b>a <i>b</b> c</i> </u>": "<b>A <i>B</b> C</i> </u>",
  "{n, plural, one {# file} other {# files}}": "{n, plural, one {# FILE} other {# FILES}}",
};

for (const [name, start] of Object.entries({ deepl: deeplServer, google: googleServer })) {
  test(`${name}: placeholders, tags, line breaks and entities survive`, async (t) => {
    await start(t);
    const record = await run(Object.keys(MARKED), [name]);
    assert.deepEqual(textsOf(record), Object.values(MARKED));
    assert.deepEqual(record.warnings, []);
  });

  test(`${name}: calls keep to the limits, and the plan states what is then sent, once`, async (t) => {
    const { calls } = await start(t);
    const texts = [...numbered(300), "text 0", ...numbered(4).map((text) => `${text} ${"文".repeat(15_000)}`)];
    const plan = () => planTranslate(sourceOf(texts), { from: "en", into: ["de"], with: [name] });
    const [{ apiTexts, apiCharacters }] = (await plan()).steps;
    assert.deepEqual([apiTexts, calls.length], [304, 0]);
    const { solutions, rows } = await run(texts, [name]);
    assert.deepEqual([rows.length, solutions[0].characters], [305, apiCharacters]);
    assert.equal(calls.flatMap((call) => call.text ?? call.q).length, 304);
    assert.equal((await plan()).steps[0].apiTexts, 0);
  });
}

test("any text comes back from its shield unchanged", () => {
  const pieces = [
    "<b>",
    "</b>",
    "<i>",
    "</i>",
    "<br/>",
    '<span id="0">',
    "</span>",
    "{a}",
    "%s",
    "&",
    "&lt;",
    "<",
    "\n",
    " ",
    "x",
    "\0",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
      const { sent, restore } = shield(parts.join(""));
      assert.equal(restore(sent), parts.join(""));
    }),
  );
});

test("each service gets its own language codes, and a refused language stops no other", async (t) => {
  const [deepl, google] = [await deeplServer(t), await googleServer(t)];
  const into = ["yo", "deu_Latn", "pt", "pt-PT", "zh-TW", "Chinese", "nb", "es-MX", "sr-Latn"];
  const { solutions, rows, warnings } = await run(["a", "b"], ["deepl", "google"], { into, from: "en-GB" });
  assert.equal(
    deepl.calls.map((call) => call.target_lang).join(" "),
    "YO DE PT-BR PT-PT ZH-HANT ZH-HANS NB ES-419 SR-LATN",
  );
  assert.equal(google.calls.map((call) => call.target).join(" "), "yo de pt pt-PT zh-TW zh-CN no es sr-Latn");
  assert.deepEqual(solutions[0].refusals[0], {
    language: "yo",
    reason: "DeepL answered 400 (Value for 'target_lang' not supported.).",
    segments: ["s0", "s1"],
  });
  assert.deepEqual([rows.length, warnings.length, ...solutions.map(({ failure }) => failure)], [30, 3, null, null]);
});

test("the notice before a run counts all its languages", async (t) => {
  const { calls } = await deeplServer(t);
  const notices = [];
  const onProgress = ({ type, message }) => type === "notice" && notices.push([message, calls.length]);
  await run(["a", "bc"], ["deepl"], { into: ["de", "fr"], onProgress });
  assert.deepEqual(notices, [["Sending 4 texts (6 characters) to DeepL.", 0]]);
});

test("a text that is too long is refused alone, and has no row", async (t) => {
  const server = await deeplServer(t);
  server.intercept = ({ text }) => (text.includes("huge") ? { status: 413 } : undefined);
  const record = await run(["a", "huge", "b"], ["deepl"]);
  assert.deepEqual([textsOf(record), record.solutions[0].refusals[0].segments], [["A", "B"], ["s1"]]);
});

test("a busy service is tried again, and a spent quota is not", async (t) => {
  const servers = [await deeplServer(t), await googleServer(t), await openaiServer(t)];
  const scripts = [
    [busy(429), busy(529), undefined, { status: 456, body: { message: "Quota exceeded" } }],
    [googleError(403, "User Rate Limit Exceeded"), busy(503), undefined, googleError(403, "Daily Limit Exceeded")],
    [busy(429), busy(500), undefined, openaiError(429, "You exceeded your current quota", "insufficient_quota")],
  ];
  for (const [at, server] of servers.entries()) server.intercept = () => scripts[at].shift();
  setEnvironment(t, { LINGRANK_CALLS: "1" });
  const again = () => run(["a"], ["deepl", "google", "openai:m"], { into: ["de", "fr", "th"] });
  for (const { translated, failure } of (await again()).solutions) {
    assert.equal(translated, 1);
    assert.match(failure, /quota is spent.*in the cache/);
  }
  assert.deepEqual(
    servers.map(({ calls }) => calls.length),
    [4, 4, 4],
  );
  assert.equal((await again()).rows.length, 9);
  assert.deepEqual(
    servers.map(({ calls }) => calls.length),
    [6, 6, 6],
  );
});

test("under a tight rate limit every call gets through, and is paid for once", async (t) => {
  const server = await openaiServer(t);
  const { calls } = server;
  server.intercept = () => (calls.length > 12 && calls.length % 4 > 0 ? busy(429) : undefined);
  assert.equal((await run(numbered(24), ["openai:m"])).rows.length, 24);
  assert.equal(calls.filter(({ status }) => status === 200).length, 24);
});

test("a wrong key costs one call, loses nothing that was paid for, and is never shown or stored", async (t) => {
  const servers = [await deeplServer(t), await googleServer(t), await openaiServer(t)];
  const all = ["deepl", "google", "openai:m"];
  await run(["text 0"], all, { into: ["fr"] });
  const variables = ["DEEPL_AUTH_KEY", "GOOGLE_TRANSLATE_API_KEY", "OPENAI_API_KEY"];
  for (const variable of variables) process.env[variable] = "wrong-secret";
  const record = await run(numbered(200), all, { into: ["de", "fr"] });
  for (const [at, { failure, translated }] of record.solutions.entries())
    assert.deepEqual([failure.includes(`Check ${variables[at]}.`), translated, servers[at].calls.length], [true, 1, 2]);
  const kept = [inspect(record, { depth: 9 }), ...Object.values(filesIn(process.env.LINGRANK_CACHE))];
  assert.ok(kept.every((text) => !text.includes("secret") && !text.includes(KEY)));

  for (const address of ["http://me:secret@127.0.0.1/v1", "http://127.0.0.1/v1?key=secret"]) {
    process.env.OPENAI_BASE_URL = address;
    await refuses(run(["a"], all), /^OPENAI_BASE_URL must be(?!.*secret)/);
  }
});

test("Google's key does not follow a redirect", async (t) => {
  const [elsewhere, server] = [await googleServer(t), await googleServer(t)];
  server.intercept = () => ({ status: 307, headers: { location: elsewhere.url } });
  assert.match((await run(["a"], ["google"])).solutions[0].failure, /answered 307/);
  assert.deepEqual(elsewhere.requests, []);
});

test("a model's reasoning is dropped, and what it refuses or cuts off has no row", async (t) => {
  const { calls } = await openaiServer(
    t,
    (text) =>
      ({
        thinks: "<think>hm</think>\n\ndenkt",
        opened: "hm</think>offen",
        "a </think> b": "a </think> c",
        "hi {name}": completion([{ type: "text", text: "hallo" }]),
        refused: completion(null, "stop", { refusal: "I cannot." }),
        filtered: completion("ge", "content_filter"),
        loops: completion("la la", "length"),
        long: openaiError(400, "This model's maximum context length is 8 tokens.", "context_length_exceeded"),
        empty: "",
      })[text],
  );
  delete process.env.OPENAI_API_KEY;
  const texts = ["thinks", "opened", "a </think> b", "hi {name}", "refused", "filtered", "loops", "long", "empty"];
  const record = await run(texts, ["gpt=openai:m"]);
  assert.deepEqual(textsOf(record), ["denkt", "offen", "a </think> c", "hallo"]);
  const [{ solution, refusals, lostPlaceholders, inputTokens, outputTokens }] = record.solutions;
  assert.deepEqual([solution, lostPlaceholders, inputTokens, outputTokens], ["gpt", 1, 80, 20]);
  assert.match(refusals.map(({ reason }) => reason).join(), /I cannot.*content filter.*cut off.*context length.*empty/);
  assert.match(calls[0].messages[0].content, /from English into German/);

  calls.length = 0;
  await run(texts, ["gpt=openai:m"]);
  assert.deepEqual(
    calls.map(({ messages }) => messages[1].content),
    ["long", "empty", "empty"],
  );
});

test("settings that a model rejects are left out from then on", async (t) => {
  const { calls } = await openaiServer(t, (text, call) => {
    if ("max_tokens" in call)
      return openaiError(400, "Unsupported parameter: 'max_tokens' is not supported with this model.");
    if ("temperature" in call) return openaiError(400, "Unsupported value: 'temperature' does not support 0");
    if (call.messages[0].role === "system") return openaiError(400, "System role not supported");
    return text.split("\n\n")[1];
  });
  assert.deepEqual(textsOf(await run(numbered(20), ["openai:m"])), numbered(20));
  assert.equal(calls.length, 23);
});

test("a model that reasons up to the limit is asked without one", async (t) => {
  await openaiServer(t, (text, call) =>
    call.max_tokens ? completion("", "length", { reasoning_content: "hm" }) : text,
  );
  assert.deepEqual(textsOf(await run(numbered(3), ["openai:m"])), numbered(3));
});

test("replies are cached by address, model and language, and an outage is not", async (t) => {
  const first = await openaiServer(t);
  first.intercept = () => ({ body: { error: { message: "upstream is down" } } });
  assert.match((await run(["a"], ["openai:m"])).solutions[0].failure, /upstream is down/);
  first.intercept = undefined;
  for (const [model, into] of [
    ["m", "de"],
    ["m", "German"],
    ["n", "de"],
    ["m", "fr"],
  ])
    await run(["a"], [`openai:${model}`], { into: [into] });
  assert.equal(first.calls.length, 4);
  const { LINGRANK_CACHE } = process.env;
  const second = await openaiServer(t);
  process.env.LINGRANK_CACHE = LINGRANK_CACHE;
  await run(["a"], ["openai:m"]);
  assert.equal(second.calls.length, 1);
});

test("a command reads lines, learns the languages from its environment, and may refuse", async () => {
  const line = `[ $LINGRANK_INTO = th ] && exit 3; sed "s/^no$//; s/^./$LINGRANK_FROM,$LINGRANK_INTO &/"`;
  const record = await run(["$(echo x); 'y'", "one\r\n\ntwo\u2028three", "yes\nno"], [`mine=command:${line}`], {
    into: ["th", "pt_BR"],
  });
  assert.deepEqual(textsOf(record), ["en,pt-BR $(echo x); 'y'", "en,pt-BR one\r\n\nen,pt-BR two\u2028en,pt-BR three"]);
  assert.deepEqual(
    record.solutions[0].refusals.map(({ segments }) => segments.length),
    [3, 1],
  );
  assert.ok(!JSON.stringify(record).includes("exit 3"));
});

test("a command that fails, hangs or miscounts is stopped, and none of its lines is kept", async (t) => {
  setEnvironment(t, { MY_API_KEY: "a-secret" });
  const failures = {
    "head -1": /wrote 1 line for 2 lines/,
    "echo ready; cat": /wrote 3 lines for 2 lines/,
    "cat; echo bad $MY_API_KEY >&2; exit 1": /status 1 for German \(bad \[key\]\)/,
    "no-such-program-here": /status 127.*not found/,
    "printf '\\344\\n\\344\\n'": /not UTF-8/,
    yes: /without end/,
  };
  const { solutions, rows } = await run(
    ["a", "b"],
    Object.keys(failures).map((line, at) => `c${at}=command:${line}`),
  );
  for (const [at, expected] of Object.values(failures).entries()) assert.match(solutions[at].failure, expected);
  assert.deepEqual(rows, []);
  const hung = await run(["a"], ["c=command:sleep 60 | cat"], { commandTimeout: 0.05 });
  assert.match(hung.solutions[0].failure, /wrote nothing.*--command-timeout/);
});

test("mistakes are refused before anything is sent", async (t) => {
  const { calls } = await deeplServer(t);
  for (const [solutions, options, message] of [
    [["deepl", "bing"], {}, /--with takes/],
    [["deepl", "command:x --key secret"], {}, /not "command:…"/],
    [["deepl", "openai:"], {}, /Expected openai:<model>/],
    [["deepl", "b=deepl"], {}, /"deepl" twice/],
    [["deepl"], { into: ["de", "German"] }, /"German" twice/],
    [["deepl"], { into: ["de", "xx"] }, /"xx" is not a language/],
    [["deepl"], { into: ["en"] }, /in English already/],
    [undefined, {}, /Invalid with/],
  ])
    await refuses(run(["a"], solutions, options), message);
  const { status, stderr } = await cli(sourceOf(["a"]), "--into", "de", "--with", "c=command:cat,deepl", "--json")
    .ended;
  assert.deepEqual([status, /a --with of its own/.test(stderr), calls], [2, true, []]);
});

test("one solution's failure fails the command, and the others' folder is whole and safe", async (t) => {
  await deeplServer(t);
  await googleServer(t);
  delete process.env.GOOGLE_TRANSLATE_API_KEY;
  const out = join(scratch(), "out");
  const solutions = "deepl,google,mine=command:tr a,b b,a";
  const { status, stdout, stderr } = await cli(
    sourceOf(["=a, b", "c\nd"]),
    "--from",
    "fr",
    "--into",
    "de",
    "--with",
    solutions,
    "--out",
    out,
  ).ended;
  assert.equal(status, 1);
  assert.match(stdout, /^deepl +2 +0 +0 +0 +7 /m);
  assert.match(stderr, /google stopped early.*GOOGLE_TRANSLATE_API_KEY.*error: google did not finish/s);

  const [header] = parse(readFileSync(join(out, "translations.csv")), { bom: true });
  assert.equal(
    header.join(),
    "language,segment,document,solution,source,translation,characters,tokens,seconds,sourceLanguage",
  );
  const [table] = (await readTranslations(out)).languages;
  assert.deepEqual([table.sourceLanguage, table.translations], ["fr", ["=A, B", "=b, a", "C\nD", "c\nd"]]);

  const record = await loadRun(out);
  await saveRun(record, out);
  assert.deepEqual(await loadRun(out), record);
  await refuses(renderReport([record]), /lingrank translations/);
  await refuses(checkRunFolder(out, "translations"), /holds a run of kind translate/);
  rmSync(join(out, "run.json"));
  await refuses(checkRunFolder(out, "translations"), /holds a run of kind translate/);
});

test("a killed run is repeated with only the calls that were in flight", async (t) => {
  const server = await openaiServer(t);
  const { calls } = server;
  // Sixty replies widen it to eight calls at once.
  server.intercept = () => (calls.length > 60 ? new Promise(() => {}) : undefined);
  const source = sourceOf(numbered(80));
  const killed = cli(source, "--from", "en", "--into", "de", "--with", "openai:m", "--json");
  await until(() => calls.length === 68);
  await killed.kill();
  const answered = calls.filter(({ status }) => status === 200).map(({ messages }) => messages[1].content);
  assert.deepEqual([answered.length, server.mostAtOnce], [60, 8]);

  server.intercept = undefined;
  calls.length = 0;
  assert.equal((await translate(source, { from: "en", into: ["de"], with: ["openai:m"] })).rows.length, 80);
  assert.deepEqual([...answered, ...calls.map(({ messages }) => messages[1].content)].sort(), numbered(80).sort());
});
