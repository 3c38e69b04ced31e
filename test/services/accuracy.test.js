import assert from "node:assert/strict";
import { test } from "node:test";
import { letterIn } from "../../dist/accuracy/served.js";
import { compareRuns, loadRun, measureAccuracy, planAccuracy, renderReport, saveRun } from "../../dist/index.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";
import { openaiError, openaiServer } from "../support/service-servers.js";

const task = ["de", "sw"].flatMap((language) =>
  Array.from({ length: 14 }, (_, id) => ({
    id,
    language,
    question: `${language} ${id}?`,
    A: "w",
    B: "x",
    C: "y",
    D: "z",
    answer: "ABCD"[id % 4],
  })),
);
const right = (text) => "ABCD"[/\d+/.exec(text) % 4];

test("the letter is read from a reply, and never guessed", () => {
  const replies = {
    B: [
      "B",
      " **B** ",
      "(B)",
      "B.",
      "B: a dog",
      "B) A dog",
      "B\n\nA cat is not.",
      "Answer: B",
      "A cat? No: the answer is B.",
      "A dog.",
    ],
    none: [
      "",
      "A cat is nice",
      "I think so",
      "E",
      "A or B",
      "A, B",
      "The answer is A or B",
      "Answer: A\nAnswer: B",
      "A: a cat\nB: a dog",
      "C. elegans",
    ],
  };
  const read = (reply) => letterIn(reply, ["a cat", "a dog", "a cow"]);
  for (const reply of replies.B) assert.equal(read(reply), 1, reply);
  for (const reply of replies.none) assert.equal(read(reply), null, reply);
});

test("a served model's run is saved, compared and reported like any other", async (t) => {
  const { calls } = await openaiServer(t, (text, { model }) =>
    model === "weak" && text.includes(" sw ") ? "Sijui." : right(text),
  );
  assert.equal((await planAccuracy("openai:good", { task })).steps[0].apiTexts, 20);
  const [good, weak] = [await measureAccuracy("openai:good", { task }), await measureAccuracy("openai:weak", { task })];
  assert.deepEqual([calls.length, calls[0].messages.length], [40, 10]);
  assert.deepEqual(
    weak.languages.map(({ id, questions, correct, unreadable }) => [id, questions, correct, unreadable]),
    [
      ["de", 10, 10, 0],
      ["sw", 10, 0, 10],
    ],
  );
  assert.match(weak.warnings.join(), /count as wrong: sw \(10\)/);

  const folder = scratch();
  await saveRun(weak, folder);
  assert.deepEqual(await loadRun(folder), weak);
  assert.deepEqual(compareRuns([good, weak]).languages.find(({ id }) => id === "sw").winners, ["openai:good"]);
  assert.match(await renderReport([good, weak]), /count as wrong/);
  await measureAccuracy("openai:good", { task, languages: ["de"] });
  assert.equal(calls.length, 40);
  await refuses(measureAccuracy("openai:good", { task, device: "cuda" }), /--device does not apply/);
});

test("a prompt that exceeds the server's context loses examples", async (t) => {
  await openaiServer(t, (text, { messages }) =>
    messages.length > 4 || text.includes(" sw ")
      ? openaiError(400, "request exceeds the available context size")
      : right(text),
  );
  const { languages } = await measureAccuracy("openai:m", { task, shots: 2, limit: 3 });
  assert.deepEqual(
    languages.map(({ correct, shortened, tooLong }) => [correct, shortened, tooLong]),
    [
      [3, 3, 0],
      [0, 0, 3],
    ],
  );
});
