import { z } from "zod";
import type { Decoder, DecoderBlock, Transform } from "./decoder.js";
import { checkExperts, expertAliases, expertFields, expertsOf, fusedPlaces, withExperts } from "./experts.js";
import { flag, llamaDecoder, llamaFields, llamaSchema } from "./llama.js";
import { textOnly } from "./multimodal.js";

const factor = z.number().positive().default(1);

const fields = llamaFields.extend({
  attention_bias: flag,
  embedding_multiplier: factor,
  attention_multiplier: factor,
  residual_multiplier: factor,
  logits_scaling: factor,
});

/** Llama with four constant factors. */
function graniteDecoder(config: z.infer<typeof fields>, mlp?: (at: string) => Partial<DecoderBlock>): Decoder {
  const damped: Transform = (graph, x) => graph.times(x, config.residual_multiplier);
  return {
    ...llamaDecoder(config, {
      block: ({ heads }, at) => ({
        heads: { ...heads, scale: config.attention_multiplier },
        outputNorms: [damped, damped],
        ...mlp?.(at),
      }),
    }),
    prepare: (graph, embeddings) => graph.times(embeddings, config.embedding_multiplier),
    logitScale: 1 / config.logits_scaling,
  };
}

const denseSchema = llamaSchema(fields.extend({ mlp_bias: flag }));

export const granite = textOnly((readConfig) => graniteDecoder(readConfig(denseSchema)));

const moeSchema = llamaSchema(fields.extend(expertFields.shape).superRefine(checkExperts), {
  num_local_experts: 8,
  num_experts_per_tok: 2,
});

export const graniteMoe = textOnly((readConfig) => {
  const config = readConfig(moeSchema);
  return {
    ...graniteDecoder(config, (at) => withExperts(expertsOf(config, at))),
    alsoStoredAs: expertAliases({
      homes: ["block_sparse_moe."],
      routers: ["router.layer", "router"],
      places: (tensor) => [
        ...fusedPlaces(tensor, ["input_linear.weight", "output_linear.weight"]),
        ...fusedPlaces(tensor),
      ],
    }),
  };
});
