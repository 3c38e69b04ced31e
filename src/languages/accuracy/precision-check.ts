import type { PrecisionCheck } from "../../engine/prepare.js";
import { mean, variance } from "../../stats/descriptive.js";
import { encodePrompts, letterTokens } from "./letters.js";
import { ask, example } from "./prompt.js";
import type { Respondent } from "./respondent.js";

/** Model-written: a question, then its options. The first is the example, and B answers it. */
const QUESTIONS = [
  ["What do bees make?", "milk", "honey", "silk", "salt"],
  ["Which is a metal?", "wood", "glass", "iron", "wool"],
  ["What is 7 times 8?", "54", "58", "64", "56"],
  ["Was schmilzt zuerst?", "Eis", "Stein", "Gold", "Sand"],
  ["Quel animal vole ?", "le chat", "l'aigle", "le loup", "la vache"],
  ["¿Qué es el Nilo?", "un monte", "un mar", "un río", "una isla"],
  ["Что больше?", "кот", "мышь", "ёж", "кит"],
  ["雪是什么颜色？", "白", "红", "绿", "黑"],
  ["फल कौन है?", "घर", "आम", "नल", "पुल"],
].map(([text = "", ...options]) => ({ id: text, passage: "", text, options, answer: 1 }));

/** The root mean square error of the letters' logits, apart from a shift of them all, that a precision may have. */
const ERROR_LIMIT = 0.2;

export function precisionCheck({ alphabet, openEncoder }: Respondent): PrecisionCheck {
  const prompts = QUESTIONS.slice(1).map((question) => example(QUESTIONS[0]!) + ask(question));
  const used = letterTokens({ ...alphabet, spellings: alphabet.spellings.slice(0, 4) }).length;
  return {
    sequences: async () => encodePrompts(prompts, alphabet, await openEncoder()),
    shortfall(exact, tried) {
      const errors = exact.map((logits, row) => logits.slice(0, used).map((logit, at) => tried[row]![at]! - logit));
      return Math.sqrt(mean(errors.map((row) => variance(row)))) / ERROR_LIMIT;
    },
  };
}
