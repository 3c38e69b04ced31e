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

/**
 * How far the letters' logits may move against each other, as a root mean square: by bfloat16's own step between
 * logits of 16 to 32 or, where the model is surer of its answers, by a share of their spread.
 */
const LIMITS = { logit: 0.125, shareOfSpread: 0.1 };

export function precisionCheck({ alphabet, openEncoder }: Respondent): PrecisionCheck {
  const prompts = QUESTIONS.slice(1).map((question) => example(QUESTIONS[0]!) + ask(question));
  const used = letterTokens({ ...alphabet, spellings: alphabet.spellings.slice(0, 4) }).length;
  return {
    sequences: async () => encodePrompts(prompts, alphabet, await openEncoder()),
    shortfall(exact, tried) {
      const spread = (rows: Float32Array[]) => Math.sqrt(mean(rows.map((row) => variance(row.subarray(0, used)))));
      const errors = exact.map((logits, row) => logits.map((logit, at) => tried[row]![at]! - logit));
      return spread(errors) / Math.max(LIMITS.logit, LIMITS.shareOfSpread * spread(exact));
    },
  };
}
