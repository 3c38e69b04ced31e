import { z } from "zod";
import { size } from "./network.js";

/** A schema for `config.json` in which absent fields take the defaults of the family's class in transformers. */
export function withDefaults<T>(schema: z.ZodType<T>, defaults: object): z.ZodType<T> {
  return z.preprocess((config) => ({ ...defaults, ...(config as object) }), schema);
}

/** A field that changes the result, and is implemented only when it is absent, null or has this value. */
export function only(value: boolean | number | string | null) {
  return z.literal(value, { error: `Only ${JSON.stringify(value)} is implemented` }).nullish();
}

/** The fields that transformers heeds in every decoder. */
export const decoderFields = z.object({
  vocab_size: size.nullable(),
  tie_word_embeddings: z.boolean(),
  is_causal: only(true),
  per_layer_config: only(null),
});

export const blockCount = size.max(1024);

/** Refuses `field` unless the heads have a size that onnxruntime's attention can take. */
export function checkHeadSize(context: z.RefinementCtx, field: string, headSize: number, multiple: number): void {
  if (headSize % multiple === 0) return;
  const message = `A head has ${headSize} channels, and only multiples of ${multiple} are implemented`;
  refuse(context, field, message);
}

export function refuse(context: z.RefinementCtx, field: string, message: string): void {
  context.addIssue({
    code: "custom",
    path: [field],
    input: (context.value as Record<string, unknown>)[field],
    message,
  });
}
