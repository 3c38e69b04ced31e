import { z } from "zod";
import type { PrecisionCheck } from "../engine/device/precision.js";
import { openModel } from "../engine/model/model.js";
import { loadTokenizer, type Tokenizer } from "../engine/model/tokenizer.js";
import { logitsProgram } from "../engine/programs/logits.js";
import { LingrankError } from "../errors.js";
import { LETTERS } from "../formats/questions/question.js";
import { defineEngineHandler } from "../jobs/local-model.js";
import type { Control } from "../options.js";
import { type ModelSource, modelSourceSchema } from "../record/engine.js";
import { mean, sum, variance } from "../stats/descriptive.js";
import {
  type Alphabet,
  alphabetSchema,
  ask,
  type Encode,
  encodePrompts,
  example,
  findAlphabet,
  letterTokens,
  pickLetters,
} from "./prompt.js";

/** Attention's time, and on some paths its memory, grow with the square of this. */
const MAX_TOKENS = 8192;

/** A model as it answers questions. Its weights are not loaded yet, nor its tokenizer if the alphabet is `known`. */
export async function openAnswerModel(name: string | ModelSource, control: Control, known?: Alphabet) {
  const model = await openModel(name, control);
  if (!model.logits) {
    throw new LingrankError(
      "unsupported-model",
      `${model.source.name} is an encoder, and only a model that writes text can answer questions. ` +
        "lingrank languages can rank its languages.",
    );
  }
  let tokenizer: Tokenizer | undefined;
  async function openEncoder(): Promise<Encode> {
    tokenizer ??= await loadTokenizer(model.repository, control);
    // What this cuts is far too long to be asked.
    return (texts) => tokenizer!.encode(texts, { maxTokens: 2 * MAX_TOKENS });
  }
  const alphabet = known ?? (await findAlphabet(model.source.name, await openEncoder()));
  const longestLetter = Math.max(...alphabet.spellings.map(({ length }) => length));
  /** The longest prompt that it can answer. */
  const maxTokens = Math.min(MAX_TOKENS, model.maxTokens) - (longestLetter - 1);
  return { model, alphabet, openEncoder, maxTokens, program: logitsProgram(model, letterTokens(alphabet)) };
}

/** Model-written: a question, then its options. The first is the example, and B answers it. */
const CHECK_QUESTIONS = [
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
const ERROR_LIMITS = { logit: 0.125, shareOfSpread: 0.1 };

function logitPrecisionCheck({ alphabet, openEncoder }: Awaited<ReturnType<typeof openAnswerModel>>): PrecisionCheck {
  const prompts = CHECK_QUESTIONS.slice(1).map((question) => example(CHECK_QUESTIONS[0]!, alphabet) + ask(question));
  const used = letterTokens({ ...alphabet, spellings: alphabet.spellings.slice(0, 4) }).length;
  return {
    sequences: async () => encodePrompts(prompts, alphabet, await openEncoder()),
    errorRatio(exact, tried) {
      const spread = (rows: Float32Array[]) => Math.sqrt(mean(rows.map((row) => variance(row.subarray(0, used)))));
      const errors = exact.map((logits, row) => logits.map((logit, at) => tried[row]![at]! - logit));
      return spread(errors) / Math.max(ERROR_LIMITS.logit, ERROR_LIMITS.shareOfSpread * spread(exact));
    },
  };
}

const workSchema = z.object({
  examples: z.array(z.string()),
  questions: z.array(z.object({ text: z.string(), options: z.int().min(2).max(LETTERS.length) })),
});
export type QuestionBatch = z.infer<typeof workSchema>;

/** Null for a question that exceeds the model's context by itself. */
export type Answer = { letter: number; shots: number; tokens: number } | null;

export const accuracyHandler = defineEngineHandler({
  kind: "accuracy",
  module: import.meta.url,
  task: z.object({ model: modelSourceSchema, alphabet: alphabetSchema }),
  work: workSchema,
  open: ({ model, alphabet }, control) => openAnswerModel(model, control, alphabet),
  check: logitPrecisionCheck,

  /** A prompt is never cut. Where it is too long, it loses its last examples. */
  async run({ alphabet, maxTokens, encode, engine }, { examples, questions }) {
    const answers: Answer[] = questions.map(() => null);
    for (let shots = examples.length; shots >= 0 && answers.includes(null); shots--) {
      const lead = examples.slice(0, shots).join("");
      if ((await encode([lead])).ids[0]!.length > maxTokens) continue;
      const waiting = questions.flatMap((question, index) => (answers[index] ? [] : { ...question, index }));
      const prompts = waiting.map(({ text }) => lead + text);
      const ids = await encodePrompts(prompts, alphabet, encode);
      const fitting = waiting
        .map((question, row) => ({ ...question, tokens: ids[row]! }))
        .filter(({ tokens }) => tokens.length <= maxTokens);
      const letters = await pickLetters(fitting, alphabet, engine.run);
      for (const [row, { index, tokens }] of fitting.entries()) {
        answers[index] = { letter: letters[row]!, shots, tokens: tokens.length };
      }
    }
    return { answers, tokens: sum(answers.map((given) => given?.tokens ?? 0)) };
  },
});
