import { decoderNetwork } from "./decoder.js";
import { llamaDecoder, llamaFields, llamaSchema } from "./llama.js";
import type { Architecture } from "./network.js";
import { windowFields, windowOf } from "./windows.js";

const schema = llamaSchema(llamaFields.extend(windowFields.shape), {
  intermediate_size: 14_336,
  num_key_value_heads: 8,
  max_position_embeddings: 131_072,
  sliding_window: 4096,
});

/** Llama with a sliding window. */
export const mistral: Architecture = (readConfig) => {
  const config = readConfig(schema);
  return decoderNetwork(
    llamaDecoder(config, {
      block: ({ heads }, _, index) => ({ heads: { ...heads, window: windowOf(config, index, true) } }),
    }),
  );
};
