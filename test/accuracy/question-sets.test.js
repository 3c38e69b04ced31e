import assert from "node:assert/strict";
import { test } from "node:test";
import { drawQuestionSets } from "../../dist/accuracy/question-sets.js";

const range = (first, end) => Array.from({ length: end - first }, (_, index) => first + index);
const idsOf = (questions) => questions.map(({ id }) => id);
const language = (id, numbers, change) => ({
  id,
  incomplete: [],
  questions: numbers.map((n) => ({
    id: `q${n}`,
    passage: "",
    text: `${id} ${n}`,
    options: [..."wxyz"],
    answer: n % 4,
    ...change?.(n),
  })),
});
const draw = (languages, limit = 1000) => drawQuestionSets("task", languages, { shots: 4, limit });

test("languages that miss different questions get the same ones, and the examples are not among them", () => {
  const { design, sets } = draw([language("de", range(0, 90)), language("fr", range(10, 100).reverse())]);
  const [german, french] = sets;
  assert.equal(design, "paired");
  assert.deepEqual(idsOf(german.questions), idsOf(french.questions));
  assert.deepEqual(idsOf(german.examples), idsOf(french.examples));
  assert.equal(german.examples.length, 4);
  assert.deepEqual(
    idsOf([...german.examples, ...german.questions]).sort(),
    range(10, 90).map((n) => `q${n}`),
  );
  assert.ok(french.questions.every(({ text }) => text.startsWith("fr")));
});

test("a limit takes a prefix of an order that the file's own does not change", () => {
  const [whole] = draw([language("de", range(0, 50))]).sets;
  const [part] = draw([language("de", range(0, 50).reverse())], 10).sets;
  assert.deepEqual(part.questions, whole.questions.slice(0, 10));
  assert.equal(part.textHash, whole.textHash);
  assert.notEqual(
    draw([language("de", range(0, 50), (n) => n === 7 && { text: "new" })]).sets[0].textHash,
    whole.textHash,
  );
});

test("a repeat of an example in any language is asked in none", () => {
  const [{ examples, questions }] = draw([language("de", range(0, 30))]).sets;
  const repeat = (n) => `q${n}` === questions[0].id && { text: examples[1].text };
  const { sets } = draw([language("de", range(0, 30), repeat), language("fr", range(0, 30))]);
  for (const set of sets) assert.deepEqual(idsOf(set.questions), idsOf(questions.slice(1)));
});

test("languages with questions of their own are unpaired, even if they number them alike", () => {
  for (const other of [language("fr", range(38, 68)), language("fr", range(0, 30), (n) => ({ answer: n % 3 }))]) {
    const { design, sets } = draw([language("de", range(0, 40)), other]);
    assert.deepEqual([design, ...sets.map(({ questions }) => questions.length)], ["unpaired", 36, 26]);
  }
});

test("too few questions are refused", () => {
  assert.throws(() => draw([language("de", range(0, 4))]), /"de" has 4 questions\. Nothing is left .* lower --shots/);
});
