import { z } from "zod";
import type { Decoder } from "./decoder.js";
import { checkExperts, expertAliases, expertFields, expertsOf, fusedPlaces, withExperts } from "./experts.js";
import { llamaDecoder, llamaFields, llamaSchema, type Variation } from "./llama.js";
import { type TextModel, textOnly, textPart } from "./multimodal.js";
import { windowFields, windowOf } from "./windows.js";

const fields = llamaFields.extend(windowFields.shape);
const DEFAULTS = { intermediate_size: 14_336, num_key_value_heads: 8, max_position_embeddings: 131_072 };

/** Llama with a sliding window. */
function mistralDecoder(config: z.infer<typeof fields>, vary?: Variation["block"]): Decoder {
  return llamaDecoder(config, {
    block: (block, at, index) => ({
      heads: { ...block.heads, window: windowOf(config, index, true) },
      ...vary?.(block, at, index),
    }),
  });
}

const firstSchema = llamaSchema(fields, { ...DEFAULTS, sliding_window: 4096 });
const first: TextModel = (readConfig) => mistralDecoder(readConfig(firstSchema));

const thirdSchema = llamaSchema(fields, {
  ...DEFAULTS,
  vocab_size: 131_072,
  num_hidden_layers: 34,
  head_dim: 128,
  max_position_embeddings: 262_144,
  rms_norm_eps: 1e-5,
  rope_parameters: {
    type: "yarn",
    rope_theta: 1e6,
    factor: 16,
    original_max_position_embeddings: 16_384,
    mscale: 1,
    mscale_all_dim: 1,
  },
});

const third: TextModel = (readConfig) => {
  const config = readConfig(thirdSchema);
  const decoder = mistralDecoder(config);
  // Past this length, queries grow with their position.
  const trained = (config.rope_scaling ?? config.rope_parameters)?.original_max_position_embeddings ?? Infinity;
  return { ...decoder, maxTokens: Math.min(decoder.maxTokens, trained) };
};

const textType = z.object({ model_type: z.enum(["mistral", "ministral", "ministral3"]).default("mistral") });

export const mistral = textOnly(first);
export const ministral3 = textOnly(third);
/** Mistral Small 3.1 and later, and Ministral 3. */
export const mistral3 = textPart(
  (readConfig) => (readConfig(textType).model_type === "ministral3" ? third : first)(readConfig),
  { tied: true },
);

const mixtralSchema = llamaSchema(fields.extend(expertFields.shape).superRefine(checkExperts), {
  ...DEFAULTS,
  rms_norm_eps: 1e-5,
  rope_theta: 1e6,
  num_local_experts: 8,
  num_experts_per_tok: 2,
});

const MIXTRAL_NAMES = { gate: "w1", down: "w2", up: "w3" };

export const mixtral = textOnly((readConfig) => {
  const config = readConfig(mixtralSchema);
  return {
    ...mistralDecoder(config, (_, at) => withExperts(expertsOf(config, at))),
    alsoStoredAs: expertAliases({
      homes: ["block_sparse_moe.", "mlp."],
      routers: ["gate"],
      places: (tensor) => [`experts.${tensor.expert}.${MIXTRAL_NAMES[tensor.part]}.weight`, ...fusedPlaces(tensor)],
    }),
  };
});
