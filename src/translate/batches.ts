// Solutions that take many texts in one call, for one language at a time.

import { withModelRun } from "../jobs/model-run.js";
import { characterCount, serviceModel } from "../jobs/service-model.js";
import { inputBytes } from "../jobs/split.js";
import { Usage } from "../jobs/usage.js";
import { RefusedError } from "../net/api.js";
import type { Control, RunOptions } from "../options.js";
import { groupBy } from "../stats/descriptive.js";
import type { Locale } from "./locale.js";
import type { Shielded } from "./shield.js";
import type { Order, Translator } from "./translator.js";

export interface TextBatch<Settings> {
  texts: string[];
  settings: Settings;
}

export interface BatchReply {
  /** One per text. */
  reply: { text: string; billed?: number }[];
  seconds: number;
}

export interface BatchService<Settings> extends Pick<Translator, "service" | "signature"> {
  /** Its name in the cache. */
  name: string;
  label: string;
  identity: readonly string[];
  /** The most in one call. */
  size: { texts: number; bytes?: number };
  shield(text: string): Shielded;
  /** All that a call holds besides its texts. */
  settings(from: Locale | null, into: Locale): Settings;
  open(control: Control): { concurrency(): number; send(batch: TextBatch<Settings>): Promise<BatchReply> };
}

type Stored = { text: string; characters: number; callSeconds: number; callTexts: number };
type Answer = Stored | { refusal: string };

export function batchTranslator<Settings>(service: BatchService<Settings>): Translator {
  return {
    service: service.service,
    signature: service.signature,
    plan: (order, options) => runOrder(service, order, options, new Usage(), false),
    translate: async (order, options, usage) => void (await runOrder(service, order, options, usage, true)),
  };
}

async function runOrder<Settings>(
  service: BatchService<Settings>,
  order: Order,
  options: RunOptions,
  usage: Usage,
  sends: boolean,
) {
  const model = batchModel(service, options);
  const shielded = groupBy(
    order.texts.map((source) => ({ source, ...service.shield(source) })),
    ({ sent }) => sent,
  );
  return withModelRun(model, { usage, inputs: () => [] }, options, async (run) => {
    const parts = order.into.map((language) =>
      partOf(language, service.settings(order.from, language), shielded, order),
    );
    for (const { work } of parts) await run.readCached(work());
    const unsent = parts.flatMap(({ work }) => work().items);
    for (const { language, settings, work } of sends ? parts : []) {
      try {
        // One text can get its whole call refused, so the texts of such a call go again alone.
        for (const unitSize of [service.size.texts, 1]) {
          await run.cached({
            ...work(),
            label: `${service.label} (${language.name})`,
            phase: "translate",
            unitSize,
            unitBytes: service.size.bytes,
            // The notice comes once, and is for all the languages.
            inputs: () => unsent,
            bytes: inputBytes,
            isKept: (answer) => "text" in answer && answer.text !== "",
            compute: (texts) => run.compute({ texts, settings }),
          });
        }
      } catch (error) {
        if (!(error instanceof RefusedError)) throw error;
        const { items, onValue } = work();
        for (const index of items.keys()) onValue({ refusal: error.message }, index);
      }
    }
    return model.estimate(unsent);
  });
}

/** One language of an order. `work` gives the texts, as they are sent, that have no translation yet. */
function partOf<Settings>(
  language: Locale,
  settings: Settings,
  shielded: Map<string, (Shielded & { source: string })[]>,
  { deliver }: Order,
) {
  const waiting = new Set(shielded.keys());
  function work() {
    const items = [...waiting];
    function onValue(answer: Answer, index: number): void {
      if ("text" in answer) waiting.delete(items[index]!);
      for (const { source, restore } of shielded.get(items[index]!)!) {
        const tokens = { inputTokens: null, outputTokens: null };
        deliver(source, language, "text" in answer ? { ...answer, ...tokens, text: restore(answer.text) } : answer);
      }
    }
    return { items, key: (text: string) => [settings, text], onValue };
  }
  return { language, settings, work };
}

function batchModel<Settings>(service: BatchService<Settings>, control: Control) {
  return serviceModel<string, TextBatch<Settings>, { values: Answer[]; tokens: number }>({
    ...service,
    signature: {},
    characters: characterCount,
    open() {
      const { concurrency, send } = service.open(control);
      async function run(batch: TextBatch<Settings>) {
        const { texts } = batch;
        try {
          const { reply, seconds } = await send(batch);
          const call = { callSeconds: seconds, callTexts: texts.length };
          const values = reply.map(({ text, billed }, at) => ({
            text,
            characters: billed ?? characterCount(texts[at]!),
            ...call,
          }));
          return { values, tokens: 0 };
        } catch (error) {
          if (!(error instanceof RefusedError) || error.refused === "language") throw error;
          return { values: texts.map(() => ({ refusal: error.message })), tokens: 0 };
        }
      }
      return { concurrency, run };
    },
  });
}
