import { hash } from "node:crypto";
import { badInput, quoted } from "../formats/input.js";
import type { LanguageQuestions, Question } from "../formats/questions/question.js";
import { counted } from "../present/format.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import { SEED } from "../stats/random.js";
import { contentHash } from "../store/content-hash.js";
import { ask } from "./prompt.js";

/** What one language is asked. */
export interface QuestionSet extends LanguageQuestions {
  examples: Question[];
  textHash: string;
}

interface Size {
  shots: number;
  limit: number;
}

/** Translations keep the order of the options. Sets that merely number their questions alike do not. */
const MIN_SAME_ANSWERS = 0.9;

/** Draws each language's examples and questions: the same ones in all languages, if they translate one set. */
export function drawQuestionSets(task: string, languages: LanguageQuestions[], size: Size) {
  const common = commonQuestions(languages, size);
  const design: AccuracyRecord["task"]["design"] = common ? "paired" : "unpaired";
  const drawn = common ? draw(common, size) : languages.flatMap(({ questions }) => draw([questions], size));
  const sets = languages.map((language, index): QuestionSet => {
    const { examples, questions } = drawn[index]!;
    if (questions.length === 0) throw badInput(task, tooFew(language, size.shots));
    const texts = language.questions.map((question) => `${question.id} ${ask(question)}${question.answer}`);
    const textHash = contentHash([examples.map(({ id }) => id), texts.sort().join("\n")]);
    return { ...language, examples, questions, textHash };
  });
  return { design, sets };
}

/** Each language's version of the questions that all of them have, in one order. Null if they have too few. */
function commonQuestions(languages: LanguageQuestions[], { shots, limit }: Size): Question[][] | null {
  const byId = languages.map(({ questions }) => new Map(questions.map((question) => [question.id, question])));
  const ids = [...byId[0]!.keys()].filter((id) => byId.every((own) => own.has(id)));
  const alike = ids.filter((id) => byId.every((own) => own.get(id)!.answer === byId[0]!.get(id)!.answer));
  const enough = Math.min(shots + limit, ...byId.map(({ size }) => size / 2));
  if (alike.length <= shots || alike.length < Math.max(enough, MIN_SAME_ANSWERS * ids.length)) {
    return languages.length === 1 ? [languages[0]!.questions] : null;
  }
  return byId.map((own) => ids.map((id) => own.get(id)!));
}

/** Takes the same places from each list. A repeat of an example is left out too, since the prompt gives its answer. */
function draw(lists: Question[][], { shots, limit }: Size) {
  // Ordering by a hash of the id keeps a question's turn the same whichever others are there.
  const keys = lists[0]!.map(({ id }) => hash("sha256", `${SEED} ${id}`));
  const order = [...keys.keys()].sort((a, b) => (keys[a]! < keys[b]! ? -1 : 1));
  const examples = lists.map((list) => order.slice(0, shots).map((place) => list[place]!));
  const shown = new Set(examples.flat().map(ask));
  const asked: number[] = [];
  for (const place of order.slice(shots)) {
    if (asked.length < limit && !lists.some((list) => shown.has(ask(list[place]!)))) asked.push(place);
  }
  return lists.map((list, index) => ({ examples: examples[index]!, questions: asked.map((place) => list[place]!) }));
}

function tooFew({ id, questions, incomplete }: LanguageQuestions, shots: number): string {
  const skipped =
    incomplete.length > 0 ? ` and ${counted(incomplete.length, "incomplete row")} (${incomplete[0]})` : "";
  const advice =
    questions.length > 0 ? ` Nothing is left to ask after ${counted(shots, "example")}; lower --shots.` : "";
  return `${quoted(id)} has ${counted(questions.length, "question")}${skipped}.${advice}`;
}
