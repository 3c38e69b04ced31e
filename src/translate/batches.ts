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
  const unsent: string[] = [];
  await withModelRun(model, { usage, inputs: () => [] }, options, async (run) => {
    for (const language of order.into) {
      const settings = service.settings(order.from, language);
      const waiting = new Set(shielded.keys());
      function deliver(sent: string, answer: Answer): void {
        if ("text" in answer) waiting.delete(sent);
        for (const { source, restore } of shielded.get(sent)!) {
          const tokens = { inputTokens: null, outputTokens: null };
          order.deliver(
            source,
            language,
            "text" in answer ? { ...answer, ...tokens, text: restore(answer.text) } : answer,
          );
        }
      }
      const workOn = (items: string[]) => ({
        items,
        key: (text: string) => [settings, text],
        onValue: (answer: Answer, index: number) => deliver(items[index]!, answer),
      });
      if (!sends) {
        for (const text of (await run.readCached(workOn([...waiting]))).keys()) unsent.push(text);
        continue;
      }
      try {
        // One text can get its whole call refused, so the texts of such a call go again alone.
        for (const unitSize of [service.size.texts, 1]) {
          await run.cached({
            ...workOn([...waiting]),
            label: `${service.label} (${language.name})`,
            unitSize,
            unitBytes: service.size.bytes,
            inputs: (texts) => texts,
            bytes: inputBytes,
            isKept: (answer) => "text" in answer,
            compute: (texts) => run.compute({ texts, settings }),
          });
        }
      } catch (error) {
        if (!(error instanceof RefusedError)) throw error;
        for (const sent of waiting) deliver(sent, { refusal: error.message });
      }
    }
  });
  return model.estimate(unsent);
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
