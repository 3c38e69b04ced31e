import { z } from "zod";
import { openModel } from "../../engine/model.js";
import { LETTERS } from "../../formats/questions/question.js";
import { defineEngineHandler } from "../../jobs/engine-handler.js";
import { engineSetupSchema, modelSourceSchema } from "../../record/engine.js";
import { alphabetSchema, encodePrompts, pickLetters } from "./letters.js";
import { precisionCheck } from "./precision-check.js";
import { loadEncoder, respondentOf } from "./respondent.js";

const workSchema = z.object({
  examples: z.array(z.string()),
  questions: z.array(z.object({ text: z.string(), options: z.int().min(2).max(LETTERS.length) })),
});
export type Work = z.infer<typeof workSchema>;

/** Null for a question that exceeds the model's context by itself. */
export type Reply = { letter: number; shots: number; tokens: number } | null;

export const accuracyHandler = defineEngineHandler({
  kind: "accuracy",
  setup: z.object({ model: modelSourceSchema, alphabet: alphabetSchema, engine: engineSetupSchema }),
  work: workSchema,
  async open(task, control) {
    const model = await openModel(task.model, control);
    return respondentOf(model, task.alphabet, () => loadEncoder(model, control));
  },
  check: precisionCheck,

  /** A prompt is never cut. Where it is too long, it loses its last examples. */
  async run({ alphabet, maxTokens, encode, engine }, { examples, questions }) {
    const replies: Reply[] = questions.map(() => null);
    for (let shots = examples.length; shots >= 0 && replies.includes(null); shots--) {
      const lead = examples.slice(0, shots).join("");
      if ((await encode([lead])).ids[0]!.length > maxTokens) continue;
      const waiting = questions.flatMap((question, index) => (replies[index] ? [] : { ...question, index }));
      const ids = await encodePrompts(
        waiting.map(({ text }) => lead + text),
        alphabet,
        encode,
      );
      const fitting = waiting
        .map((question, row) => ({ ...question, tokens: ids[row]! }))
        .filter(({ tokens }) => tokens.length <= maxTokens);
      const letters = await pickLetters(fitting, alphabet, engine.run);
      for (const [row, { index, tokens }] of fitting.entries()) {
        replies[index] = { letter: letters[row]!, shots, tokens: tokens.length };
      }
    }
    return replies;
  },
});
