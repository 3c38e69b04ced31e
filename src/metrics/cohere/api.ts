// https://docs.cohere.com/reference/embed

import { z } from "zod";
import type { UnitResult } from "../../jobs/handler.js";
import { type Api, ApiClient } from "../../net/api.js";
import type { Control } from "../../options.js";

export const TEXTS_PER_CALL = 96;
export const TEXTS_PER_MINUTE = 2000;
/** The vector depends on it. Both sides get the same one, since neither is a query for the other. */
export const INPUT_TYPE = "search_document";

const COHERE: Api = {
  name: "Cohere",
  goods: "Vectors",
  address: { variable: "CO_API_URL", usual: "https://api.cohere.com" },
  key: { variable: "CO_API_KEY", header: "authorization", prefix: "Bearer " },
  mostCalls: 1,
  perMinute: TEXTS_PER_MINUTE,
  diagnose: (status) => (status === 498 ? "key" : undefined),
};

const replySchema = z.object({
  embeddings: z.object({ float: z.array(z.array(z.number())) }),
  meta: z
    .object({ billed_units: z.object({ input_tokens: z.number() }) })
    .optional()
    .catch(undefined),
});

export interface CohereVectors extends UnitResult {
  /** One per text, at unit length. */
  values: Float32Array[];
}

/** `tokens` are those that were billed. */
export function openCohere(model: string, control: Control) {
  const client = new ApiClient(COHERE, control);
  async function run(texts: string[]): Promise<CohereVectors> {
    const { reply } = await client.post({
      path: "/v2/embed",
      json: { model, texts, input_type: INPUT_TYPE, embedding_types: ["float"], truncate: "END" },
      amount: texts.length,
      read: (body) => vectorsIn(body, texts.length),
      expected: `one usable vector for each of the ${texts.length} texts sent`,
    });
    return reply;
  }
  return { concurrency: client.concurrency, run };
}

function vectorsIn(body: unknown, count: number): CohereVectors | undefined {
  const reply = replySchema.safeParse(body).data;
  const values = reply?.embeddings.float.map(normalised) ?? [];
  const isUsable = (vector: Float32Array) => vector.length === values[0]!.length && Number.isFinite(vector[0]);
  const tokens = reply?.meta?.billed_units.input_tokens ?? 0;
  return values.length === count && values.every(isUsable) ? { values, tokens } : undefined;
}

function normalised(values: number[]): Float32Array {
  const length = Math.hypot(...values);
  return Float32Array.from(values, (value) => value / length);
}
