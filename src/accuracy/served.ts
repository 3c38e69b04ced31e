// A model behind a server shows no logits, so it is asked for a letter in words.

import { LingrankError } from "../errors.js";
import { LETTERS, type Question } from "../formats/questions/question.js";
import { askAll, type ChatJob, planChat } from "../jobs/chat.js";
import { type ChatPrompt, servedModel } from "../net/openai.js";
import type { RunOptions } from "../options.js";
import { planOf } from "../record/plan.js";
import { groupBy } from "../stats/descriptive.js";
import { shortHash } from "../store/content-hash.js";
import type { Answerer, GivenAnswer } from "./answerer.js";
import { ask } from "./prompt.js";
import type { QuestionSet } from "./question-sets.js";

const INSTRUCTIONS = "Answer each multiple-choice question with the letter of the right option, and nothing else.";

const promptOf = (examples: Question[], question: Question): ChatPrompt => ({
  instructions: INSTRUCTIONS,
  turns: [...examples.flatMap((shown) => [ask(shown), LETTERS[shown.answer]!]), ask(question)],
  maxTokens: 128,
});

/** "A cat", "I think" and "E. coli" start with no answer, nor does "A or B" hold one. */
const LEADING = /^\(?([A-J])(?:[ \t]*(?:$|\n|[):：。]|[-–] )|\.(?! ?\p{Ll}))/u;
const STATED = /\b[Aa]nswer(?: is:?|:)\s*(?:[Oo]ption )?\(?([A-J])(?![\p{L}\d'’])(?! \p{Ll}|(?:, ?|\/)[A-J]\b)/gu;

/** The option that a reply picks: the letter that it calls the answer, else the one it starts with, else an option's text. */
export function letterIn(reply: string, options: readonly string[]): number | null {
  const text = reply.replace(/[*_`]/g, "").trim();
  const bare = (words: string) =>
    words
      .trim()
      .replace(/[.。]$/, "")
      .toLowerCase();
  const stated = Array.from(text.matchAll(STATED), ([, letter]) => letter!);
  const leading = text.split("\n").flatMap((line) => LEADING.exec(line)?.[1] ?? []);
  const letters = stated.length > 0 ? stated : LEADING.test(text) ? leading : [];
  const named = options.flatMap((option, place) => (bare(option) === bare(reply) ? place : []));
  const [pick, ...others] = new Set(letters.length > 0 ? letters.map((letter) => LETTERS.indexOf(letter)) : named);
  return pick !== undefined && pick < options.length && others.length === 0 ? pick : null;
}

/** One prompt. Two languages or two ids may share it. */
interface Asking {
  examples: Question[];
  same: Question[];
}

export function servedAnswerer(name: string, options: RunOptions): Answerer {
  const model = servedModel(name);
  const local = (["device", "precision", "queue"] as const).find((option) => (options[option] ?? "auto") !== "auto");
  if (local) throw new LingrankError("bad-option", `--${local} does not apply to ${name}, which runs on its server.`);

  function jobOf(sets: QuestionSet[], shots: number, isDue: (question: Question) => boolean): ChatJob<Asking> {
    const all = sets.flatMap(({ examples, questions }) =>
      questions.filter(isDue).map((question) => ({ examples: examples.slice(0, shots), question })),
    );
    const alike = groupBy(all, ({ examples, question }) => shortHash(promptOf(examples, question)));
    return {
      model,
      label: "questions",
      items: Array.from(alike.values(), (same) => ({ ...same[0]!, same: same.map(({ question }) => question) })),
      prompt: ({ examples, same }) => promptOf(examples, same[0]!),
    };
  }

  return {
    limit: "the server's context",

    plan: async (sets, size) =>
      planOf(
        size,
        [
          await planChat(
            jobOf(sets, Number.POSITIVE_INFINITY, () => true),
            options,
          ),
        ],
        [],
      ),

    async answer(sets, usage) {
      const given = new Map<Question, GivenAnswer>();
      // A prompt that is too long loses its last examples, as it does for a local model.
      for (let shots = sets[0]!.examples.length; shots >= 0; shots--) {
        const job = jobOf(sets, shots, (question) => !given.has(question));
        job.onOutcome = ({ answer, isTooLong, reply }, { same }) => {
          const letter = letterIn(answer, same[0]!.options);
          for (const question of isTooLong ? [] : same)
            given.set(question, { letter, shots, tokens: reply?.inputTokens ?? 0 });
        };
        await askAll(job, options, usage);
      }
      return {
        answers: sets.map(({ questions }) => questions.map((question) => given.get(question) ?? null)),
        signature: { model: model.name, server: model.host, prompt: shortHash(INSTRUCTIONS) },
        model: { name: model.name, revision: shortHash(model), family: null, blocks: null, width: null },
        engine: { device: "server", precision: "unknown" },
      };
    },
  };
}
