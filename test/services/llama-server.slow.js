// A real OpenAI-compatible server. The model is far too small to translate or judge well, so this checks the plumbing.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { openRepository } from "../../dist/hub/repository.js";
import { measureAccuracy, saveRun, scoreTranslations, translate } from "../../dist/index.js";
import { start, until } from "../support/child.js";
import { serve } from "../support/mock-hub.js";
import { LLAMA_CPP, needs, PYTHON } from "../support/needs.js";
import { SMOL } from "../support/ntrex.js";
import { scratch } from "../support/scratch.js";

/** A GGUF file of SmolLM2-135M-Instruct, which saves the conversion. */
const { SMOL_GGUF } = process.env;

async function converted() {
  const files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"];
  const [config] = await (await openRepository(SMOL)).fetchAll(files);
  const file = join(scratch(), "smol.gguf");
  const script = join(LLAMA_CPP, "convert_hf_to_gguf.py");
  execFileSync(PYTHON, [script, dirname(config), "--outfile", file, "--outtype", "q8_0"], { stdio: "pipe" });
  return file;
}

describe("SmolLM2 on llama-server", needs("llama.cpp", ...(SMOL_GGUF ? [] : ["converter"])), () => {
  const texts = ["Good morning.", "Hello, {name}!", "word ".repeat(2000)];
  const source = join(scratch({ "en.txt": texts.join("\n") }), "en.txt");
  const options = { from: "en", into: ["de", "fr"], with: ["openai:smol"] };
  let server;

  before(async () => {
    const { url, close } = await serve();
    close();
    const place = ["--host", "127.0.0.1", "--port", new URL(url).port, "--api-key", "right-key"];
    server = start("llama-server", [
      "-m",
      SMOL_GGUF ?? (await converted()),
      "-t",
      "1",
      "-c",
      "1536",
      "-np",
      "1",
      ...place,
    ]);
    await until(async () => (await fetch(`${url}/health`).catch(() => null))?.ok);
    Object.assign(process.env, { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "right-key", no_proxy: "127.0.0.1" });
  });
  after(() => server?.kill());

  test("a wrong key is named", async () => {
    process.env.OPENAI_API_KEY = "wrong-key";
    const { solutions } = await translate(source, options).finally(() => (process.env.OPENAI_API_KEY = "right-key"));
    assert.match(solutions[0].failure, /401.*Check OPENAI_API_KEY/);
  });

  test("it translates what fits its context, once, and then judges the folder", async (t) => {
    const record = await translate(source, options);
    t.diagnostic(JSON.stringify([record.rows.map(({ translation }) => translation), record.solutions]));
    const [{ failure, refusals, translated, inputTokens, outputTokens }] = record.solutions;
    assert.ok(failure === null && translated >= 2 && inputTokens > 0 && outputTokens > 0);
    assert.equal(refusals.filter(({ reason, segments }) => /context/.test(reason) && segments[0] === "3").length, 2);
    const again = await translate(source, options);
    assert.deepEqual([again.rows, again.timing.tokens], [record.rows, 0]);

    const folder = scratch();
    await saveRun(record, folder);
    const judged = await scoreTranslations(folder, { metrics: ["judge"], models: { judge: "openai:smol" } });
    const scores = judged.rows.map(({ judge }) => judge);
    t.diagnostic(JSON.stringify([scores, judged.warnings, judged.signature]));
    assert.ok(scores.some((score) => score !== null && score >= 0 && score <= 100));
    assert.equal(
      scores.includes(null),
      judged.warnings.some((warning) => warning.includes("gave no score")),
    );
  });

  test("it answers questions with letters", async (t) => {
    const task = Array.from({ length: 10 }, (_, id) => {
      const [A, B, C, D] = [0, 1, 2, 3].map((at) => String(id + 1 + at - (id % 4)));
      return { id, language: "en", question: `What is ${id} plus 1?`, A, B, C, D, answer: "ABCD"[id % 4] };
    });
    const [{ questions, unreadable, tokens, perQuestion }] = (await measureAccuracy("openai:smol", { task })).languages;
    t.diagnostic(JSON.stringify(perQuestion));
    assert.ok(questions === 6 && unreadable < 6 && tokens > 0);
  });
});
