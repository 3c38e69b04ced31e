import { z } from "zod";
import type { Graph, Value } from "../graph/graph.js";
import { activate, activationSchema } from "../graph/layers/activation.js";
import { lookUp, rowRange } from "../graph/layers/embedding.js";
import { linear, projection } from "../graph/layers/linear.js";
import { type Mlp, runExperts, runMlp } from "../graph/layers/mlp.js";
import { normalise } from "../graph/layers/norm.js";
import type { Keep } from "../graph/layers/self-attention.js";
import { derive, filled, scaleColumns, vector } from "../graph/matrix.js";
import { type Decoder, type DecoderBlock, embed } from "./decoder.js";
import { checkExperts, expertAliases, expertsOf } from "./experts.js";
import { checkHeadSize, refuse } from "./fields.js";
import { gemmaDecoder } from "./gemma.js";
import { GEMMA2_DEFAULTS, sandwichNorms } from "./gemma2.js";
import {
  flag,
  gatedMlp,
  headNormsOf,
  headSizeOf,
  llamaBlock,
  llamaFields,
  llamaSchema,
  rmsNormModule,
} from "./llama.js";
import { type TextModel, textOnly, textPart } from "./multimodal.js";
import { size } from "./network.js";
import { localRotary, ropeByLayerType, withLocalRope } from "./rope.js";
import { slides, windowFields } from "./windows.js";

const headFields = z.strictObject({ head_dim: size.optional(), num_key_value_heads: size.optional() });

const fields = llamaFields
  .extend({
    ...windowFields.shape,
    sliding_window: size,
    attention_bias: flag,
    hidden_activation: activationSchema,
    final_logit_softcapping: z.number().positive().nullish(),
    // Only the tokens of an image then see each other.
    use_bidirectional_attention: z
      .literal(["vision", false, null], { error: "Only causal attention is implemented" })
      .optional(),
    rope_parameters: ropeByLayerType,
    global_head_dim: size.default(512),
    num_global_key_value_heads: size.nullish(),
    per_layer_config: z.record(z.string().regex(/^\d+$/), headFields).nullish(),
    attention_k_eq_v: flag,
    num_kv_shared_layers: z.int().nonnegative().default(0),
    use_double_wide_mlp: flag,
    hidden_size_per_layer_input: z.int().nonnegative().nullable(),
    enable_moe_block: flag,
    num_experts: size.max(4096).nullish(),
    top_k_experts: size.nullish(),
    moe_intermediate_size: size.nullish(),
  })
  .transform(({ per_layer_config: ownHeads, ...config }) => ({
    ...withLocalRope(config),
    ownHeads,
    hidden_act: config.hidden_activation,
    num_experts_per_tok: config.top_k_experts ?? 1,
  }));
type Config = z.infer<typeof fields>;

/** The last block always sees the whole text. */
const isLocal = (config: Config, index: number) =>
  index < config.num_hidden_layers - 1 && slides(config, index, (index + 1) % 6 !== 0);

/** The block whose keys and values this one uses: itself, or the last of its type that has its own. */
function lenderOf(config: Config, index: number): number {
  let lender = Math.min(index, config.num_hidden_layers - config.num_kv_shared_layers - 1);
  while (lender >= 0 && isLocal(config, lender) !== isLocal(config, index)) lender--;
  return lender;
}

/** The configuration with one block's own heads. */
function configOf(config: Config, index: number): Config {
  if (config.ownHeads) {
    return { ...config, ...Object.entries(config.ownHeads).find(([key]) => Number(key) === index)?.[1] };
  }
  if (isLocal(config, index)) return config;
  const keyValueHeads = (config.attention_k_eq_v && config.num_global_key_value_heads) || config.num_key_value_heads;
  return { ...config, head_dim: config.global_head_dim, num_key_value_heads: keyValueHeads };
}

const checked = fields.superRefine((config, context) => {
  for (let index = 0; index < config.num_hidden_layers; index++) {
    checkHeadSize(context, "global_head_dim", headSizeOf(configOf(config, index)), 16);
    if (lenderOf(config, index) < 0) refuse(context, "num_kv_shared_layers", "It leaves a block no keys and values");
  }
  if (config.enable_moe_block) checkExperts(config, context);
});

const DEFAULTS = {
  ...GEMMA2_DEFAULTS,
  vocab_size: 262_144,
  num_hidden_layers: 30,
  rope_parameters: {
    sliding_attention: { rope_theta: 10_000 },
    full_attention: { rope_type: "proportional", partial_rotary_factor: 0.25, rope_theta: 1_000_000 },
  },
};

const normOf =
  (config: Config) =>
  (name: string, width = config.hidden_size) =>
    rmsNormModule(name, width, config.rms_norm_eps);

/** Blocks that see the whole text have larger heads, and may take their values from the keys' projection. */
function attentionOf(whole: Config, at: string, index: number): Partial<DecoderBlock> {
  const config = configOf(whole, index);
  const { heads, qkv, attentionOutput } = llamaBlock(config, at, normOf(config));
  const local = isLocal(config, index) && {
    window: config.sliding_window,
    rotary: localRotary(config, 10_000, heads.headSize),
  };
  const own = config.attention_k_eq_v && !local ? qkv.with(2, qkv[1]!) : qkv;
  const lenders = Array.from({ length: config.num_hidden_layers }, (_, other) => lenderOf(config, other));
  const lender = lenders[index]!;
  return {
    heads: { ...heads, ...local, scale: 1 },
    qkv: lender === index ? own : qkv.slice(0, 1),
    headNorms: [...headNormsOf(config, at), { gain: filled(1, heads.headSize), epsilon: config.rms_norm_eps }],
    sharedKv: lenders.lastIndexOf(lender) > lender ? `keys and values ${lender}` : undefined,
    attentionOutput,
  };
}

/** Experts run beside the MLP, between norms of their own. */
function besideExperts(config: Config, at: string, mlp: Mlp): Partial<DecoderBlock> {
  const { hidden_size: width } = config;
  const norm = (name: string) => normOf(config)(`${at}.${name}`);
  const mixture = expertsOf(config, at, config.moe_intermediate_size ?? undefined);
  const scales = vector(`${at}.router.per_expert_scale`, mixture.experts.length);
  const experts = mixture.experts.map((expert, index) => {
    const scale = derive(`value ${index}`, [scales], (values) => values.slice(index, index + 1), { columns: 1 });
    return { ...expert, contract: { weight: scaleColumns(expert.contract.weight, scale) } };
  });
  const routerNorm = { gain: vector(`${at}.router.scale`, width), epsilon: config.rms_norm_eps };
  return {
    feedForward(graph, x, stream) {
      const routerInput = graph.times(normalise(graph, stream, routerNorm), width ** -0.5);
      const sparse = runExperts(
        graph,
        normalise(graph, stream, norm("pre_feedforward_layernorm_2")),
        { ...mixture, experts },
        routerInput,
      );
      return graph.add(
        normalise(graph, runMlp(graph, x, mlp), norm("post_feedforward_layernorm_1")),
        normalise(graph, sparse, norm("post_feedforward_layernorm_2")),
      );
    },
  };
}

/** The small models give each token an embedding for every block, which a gate on the stream lets in. */
function addBlockEmbedding(
  graph: Graph,
  stream: Value,
  keep: Keep,
  config: Config,
  decoder: Decoder,
  index: number,
): Value {
  const { hidden_size: width, hidden_size_per_layer_input: own } = config;
  if (!own) return stream;
  const [at, all, norm] = [`layers.${index}`, config.num_hidden_layers * own, normOf(config)];
  // With no stated length, the table stays in the checkpoint on every device.
  const stored = graph.columns(lookUp(graph, "embed_tokens_per_layer.weight", null, all), index * own, own);
  const projected = linear(
    graph,
    keep(embed(graph, decoder)),
    rowRange("per_layer_model_projection.weight", all, width, index * own, own),
  );
  const derived = normalise(graph, graph.times(projected, width ** -0.5), norm("per_layer_projection_norm", own));
  const embedding = graph.times(graph.add(derived, graph.times(keep(stored), Math.sqrt(own))), Math.SQRT1_2);

  const gate = activate(
    graph,
    linear(graph, stream, projection(`${at}.per_layer_input_gate`, width, own, false)),
    config.hidden_act,
  );
  const output = linear(
    graph,
    graph.multiply(gate, embedding),
    projection(`${at}.per_layer_projection`, own, width, false),
  );
  return graph.add(stream, normalise(graph, output, norm(`${at}.post_per_layer_input_norm`)));
}

function textModel(defaults: object): TextModel {
  const schema = llamaSchema(checked, { ...DEFAULTS, ...defaults });
  return (readConfig) => {
    const config = readConfig(schema);
    const decoder: Decoder = gemmaDecoder(config, {
      norm: normOf(config),
      block(_, at, index) {
        const times = config.use_double_wide_mlp && lenderOf(config, index) !== index ? 2 : 1;
        const mlp = gatedMlp(config, `${at}.mlp`, times * config.intermediate_size);
        const scalar = vector(`${at}.layer_scalar`, 1);
        return {
          ...attentionOf(config, at, index),
          ...sandwichNorms(at, normOf(config)),
          ...mlp,
          ...(config.enable_moe_block && besideExperts(config, at, mlp)),
          after: (graph, stream, keep) =>
            graph.multiply(addBlockEmbedding(graph, stream, keep, config, decoder, index), graph.vector(scalar)),
        };
      },
    });
    const alsoStoredAs = expertAliases({ homes: [""], routers: ["router.proj"] });
    return { ...decoder, alsoStoredAs, logitCap: config.final_logit_softcapping ?? null };
  };
}

const text = textModel({ max_position_embeddings: 131_072, sliding_window: 512, hidden_size_per_layer_input: 256 });
const unified = textModel({ max_position_embeddings: 262_144, sliding_window: 1024, hidden_size_per_layer_input: 0 });

export const [gemma4Text, gemma4] = [textOnly(text), textPart(text, { tied: true })];
export const [gemma4UnifiedText, gemma4Unified] = [textOnly(unified), textPart(unified, { tied: true })];
