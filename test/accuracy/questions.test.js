import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { readTask } from "../../dist/formats/questions/open.js";
import { useHub } from "../support/mock-hub.js";
import { scratch } from "../support/scratch.js";

const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const readFile = (name, contents, options) => readTask(join(scratch({ [name]: contents }), name), options);
const idsOf = (languages) => languages.map(({ id }) => id);
const okapi = (id, more) => ({
  ...{ id, instruction: " Wer?\n", option_a: "ich", option_b: "du", option_c: "er", option_d: "sie", answer: "C" },
  ...more,
});
const WER = { id: "q1", passage: "", text: "Wer?", options: ["ich", "du", "er", "sie"], answer: 2 };

test("the hub's layouts, from a loopback server, downloading only the test split of the chosen languages", async (t) => {
  const rows = [okapi("q1", { option_e: null }), okapi("q2", { option_e: "es" }), okapi("q3", { option_d: null })];
  const paths = ["de", "en", "zh"].flatMap((id) =>
    ["train", "val", "test"].map((split) => `data/${id}/${split}.jsonl`),
  );
  const hub = await useHub(t, { "README.md": "", ...Object.fromEntries(paths.map((path) => [path, jsonLines(rows)])) });

  for (const task of ["arc", "mmlu"]) {
    const [german, ...others] = await readTask(task, { languages: ["German"] });
    assert.deepEqual([german.id, german.questions, german.incomplete.length, others], ["de", [WER], 0, []]);
    assert.match(
      hub.downloads().at(-1).url,
      RegExp(`^/datasets/alexandrainst/m_${task}/resolve/\\w+/data/de/test.jsonl$`),
    );
  }
  assert.equal(hub.downloads().length, 2);

  const belebele = (question_number, correct_answer_num) => ({
    ...{ link: "https://example.org/a", question_number, flores_passage: "Er kam.", question: "Wer?" },
    ...{ mc_answer1: "ich", mc_answer2: "du", mc_answer3: "er", mc_answer4: "sie", correct_answer_num },
    dialect: "deu_Latn",
  });
  hub.files = { "data/deu_Latn.jsonl": jsonLines([belebele(1, "3"), belebele(2, "2")]), "data/tha_Thai.jsonl": "" };
  const [{ id, questions }] = await readTask("belebele", { languages: ["de"] });
  assert.equal(id, "deu_Latn");
  assert.deepEqual(questions[0], { ...WER, id: "https://example.org/a 1", passage: "Er kam." });
  assert.equal(questions[1].answer, 1);
});

test("a folder's languages come from the names of its files or folders", async () => {
  const json = JSON.stringify([okapi("q1")]);
  for (const [ids, ...paths] of [
    [["de", "zh"], "de_test.json", "de_train.json", "zh_val.json"],
    [["it", "sw"], "data/it/test.it.json", "data/it/val.it.json", "data/sw/test.sw.json"],
    [["de", "pt-BR"], "arc_de.json", "arc_pt-BR.json", "dataset_infos.json"],
    [["de", "fr"], "my_quiz_de.json", "my_quiz_fr.json"],
    [["French", "German"], "quiz German.json", "quiz French.json", "README.md"],
    [["de", "fr"], "test/de.json", "test/fr.json", "dev/de.json"],
    [["de", "fr"], "de/questions.json", "fr/questions.json"],
  ]) {
    const contents = (path) => (/train|dev|val\.it|infos/.test(path) ? "not to be read" : json);
    const languages = await readTask(scratch(Object.fromEntries(paths.map((path) => [path, contents(path)]))));
    assert.deepEqual(
      languages,
      ids.map((id) => ({ id, questions: [WER], incomplete: [] })),
    );
  }
  await assert.rejects(
    readTask(scratch({ "m_arc/de_test.json": json, "m_mmlu/de_val.json": json })),
    /several folders/,
  );
  await assert.rejects(readTask(scratch({ "de.json": json, "quiz_de.json": json })), /are all de/);
  await assert.rejects(readTask("no-such-task"), { code: "not-found" });
});

test("a table as a spreadsheet saves it, with several languages", async () => {
  const rows = ["Quiz;;;;;;;", "Language;ID;Question;Option A;Option B;Option C;Option D;Correct answer"];
  rows.push("de;q1;Wer?;ich;du;er;sie;c", 'fr;q1;"Qui\r\ndonc ?";moi;toi;;;(B)', "fr;q2;Quoi ?;;ceci;cela;;B", "");
  const csv = `\ufeff${rows.join("\r\n")}`;
  const [german, french] = await readFile("quiz.csv", csv);
  assert.deepEqual(german.questions, [WER]);
  assert.deepEqual(french.questions, [{ ...WER, text: "Qui\ndonc ?", options: ["moi", "toi"], answer: 1 }]);
  assert.match(String(french.incomplete), /quiz\.csv, line 6$/);
  assert.deepEqual(idsOf(await readFile("quiz.csv", csv, { languages: ["French"] })), ["fr"]);
});

test("answers are letters, numbers from 0 or 1, or texts, and never guessed", async () => {
  const answers = async (keys, choices = ["x", "y", "z"]) => {
    const [{ questions }] = await readFile(
      "de.jsonl",
      jsonLines(keys.map((answer) => ({ question: "?", choices, answer }))),
    );
    return questions.map(({ answer }) => answer);
  };
  for (const keys of [
    ["A", "c"],
    [0, 2],
    [1, 3],
    ["A", "3"],
    ["x", "z"],
  ])
    assert.deepEqual(await answers(keys), [0, 2]);
  assert.deepEqual(await answers(["A", "C"], ["C", "B", "A"]), [0, 2]);
  await assert.rejects(answers([1, 2]), /line 1: the answer "1" is ambiguous/);
  await assert.rejects(answers([1, 3], [3, 2, 1]), /ambiguous: .* the options' texts/);
  await assert.rejects(answers(["A", "D"]), /line 2: the answer "D" is none of the 3 options/);
  await assert.rejects(answers(["A"], [..."0123456789x"]), /limit of 10 options/);
  await assert.rejects(answers(["A"], ["x", "y".repeat(200_000)]), /limit of 200,000 characters/);
  await assert.rejects(readFile("de.csv", "question,answer,notes\nWer?,A,x\n"), /there are no options among/);
});

test("rows without ids are numbered, and repeated ids stay apart", async () => {
  const [{ questions }] = await readFile("de.csv", "id,question,A,B,answer\n7,a,x,y,A\n7,b,x,y,B\n,c,x,y,A\n");
  assert.deepEqual(idsOf(questions), ["7", "7 #2", "row 3"]);
});
