// Many prompts for one served model, through the pipeline: for `translate`, `judge` and `accuracy`.

import { type Refused, RefusedError } from "../net/api.js";
import { answerIn, type ChatPrompt, type ChatReply, flawOf, openChat, type ServedModel } from "../net/openai.js";
import type { RunOptions } from "../options.js";
import type { PlanStep } from "../record/plan.js";
import { sum } from "../stats/descriptive.js";
import { withModelRun } from "./model-run.js";
import { characterCount, serviceModel } from "./service-model.js";
import { Usage } from "./usage.js";

/** A useless reply may come from a passing outage, so later runs try again. They must not pay for it for ever. */
const TRIES = { inOneRun: 2, inAll: 4 };

/** A call that the server turned down. It cost nothing and may pass next time, so it is not cached. */
interface Rejection {
  refused: Refused;
  message: string;
}

export interface ChatOutcome {
  /** Without any reasoning. Empty where there is none. */
  answer: string;
  /** Why the answer is missing or incomplete, if the server says so. */
  flaw?: string;
  isTooLong?: boolean;
  reply?: ChatReply;
}

export interface ChatJob<Item> {
  model: ServedModel;
  /** Distinct ones. */
  items: readonly Item[];
  /** `attempt` counts from 0. */
  prompt(item: Item, attempt: number): ChatPrompt;
  /** Whether to ask again. Default: after an empty reply for which no reason is given. */
  isMiss?(outcome: ChatOutcome, item: Item): boolean;
  /** A later call for the same item replaces an earlier one. */
  onOutcome?(outcome: ChatOutcome, item: Item): void;
  /** Names the progress bar. */
  label?: string;
  phase?: "translate";
}

export async function askAll<Item>(job: ChatJob<Item>, options: RunOptions, usage: Usage): Promise<void> {
  await converse(job, options, usage, true);
}

/** Hands over what the cache has, and says what `askAll` would send first. */
export function planChat<Item>(job: ChatJob<Item>, options: RunOptions): Promise<PlanStep> {
  return converse(job, options, new Usage(), false);
}

async function converse<Item>(job: ChatJob<Item>, options: RunOptions, usage: Usage, sends: boolean) {
  const { isMiss = ({ answer, flaw }) => answer === "" && !flaw } = job;
  const model = chatModel(job.model, options);
  const paid = new Map<Item, number>();
  const unsent: ChatPrompt[] = [];
  await withModelRun(model, { usage, inputs: () => [] }, options, async (run) => {
    let open = job.items;
    for (let attempt = 0; attempt < TRIES.inAll && open.length > 0; attempt++) {
      const items = open.map((item) => ({ item, prompt: job.prompt(item, attempt) }));
      const misses: Item[] = [];
      type Call = (typeof items)[number];
      const work = {
        items,
        key: ({ prompt }: Call) => [prompt, attempt],
        onValue(value: ChatReply | Rejection, index: number) {
          const { item, prompt } = items[index]!;
          const outcome = outcomeOf(value, prompt);
          job.onOutcome?.(outcome, item);
          if (outcome.reply && isMiss(outcome, item)) misses.push(item);
        },
      };
      if (sends) {
        await run.cached({
          ...work,
          label: job.label,
          phase: job.phase,
          inputs: (calls) => calls.map(({ prompt }) => prompt),
          bytes: () => 1,
          order: (missing) => missing.filter(({ item }) => (paid.get(item) ?? 0) < TRIES.inOneRun),
          isKept: (value) => !("refused" in value),
          async compute([call]) {
            paid.set(call!.item, (paid.get(call!.item) ?? 0) + 1);
            return run.compute(call!.prompt);
          },
        });
      } else for (const { prompt } of (await run.readCached(work)).keys()) unsent.push(prompt);
      open = misses;
    }
  });
  return model.estimate(unsent);
}

function outcomeOf(value: ChatReply | Rejection, prompt: ChatPrompt): ChatOutcome {
  return "refused" in value
    ? { answer: "", flaw: value.message, isTooLong: value.refused === "length" }
    : { answer: answerIn(value, prompt), flaw: flawOf(value), reply: value };
}

function chatModel(served: ServedModel, options: RunOptions) {
  return serviceModel<ChatPrompt, ChatPrompt, { values: (ChatReply | Rejection)[]; tokens: number }>({
    name: served.name,
    label: `${served.name} at ${served.host}`,
    signature: {},
    identity: [served.address, served.model],
    characters: ({ instructions, turns }) => sum([instructions, ...turns].map(characterCount)),
    open() {
      const { ask, concurrency } = openChat(served, options);
      async function run(prompt: ChatPrompt) {
        try {
          const reply = await ask(prompt);
          return { values: [reply], tokens: (reply.inputTokens ?? 0) + (reply.outputTokens ?? 0) };
        } catch (error) {
          if (!(error instanceof RefusedError)) throw error;
          return { values: [{ refused: error.refused, message: error.message }], tokens: 0 };
        }
      }
      return { concurrency, run };
    },
  });
}
