import { z } from "zod";
import { apart, projection, unquantisedLinear } from "../graph/layers/linear.js";
import { type GatedDeltaNet, kernelModule, linearAttention } from "../graph/layers/linear-attention.js";
import { runExperts, runMlp } from "../graph/layers/mlp.js";
import { vector } from "../graph/matrix.js";
import type { Decoder, DecoderBlock } from "./decoder.js";
import { checkExperts, expertAliases, expertFields, expertsOf } from "./experts.js";
import { only } from "./fields.js";
import {
  flag,
  gatedMlp,
  headNormsOf,
  llamaDecoder,
  llamaFields,
  llamaSchema,
  offsetNormModule,
  rmsNormModule,
} from "./llama.js";
import { type TextModel, textOnly, textPart } from "./multimodal.js";
import { size } from "./network.js";

export const hybridFields = llamaFields.extend({
  attention_bias: flag,
  hidden_act: only("silu").transform(() => "silu" as const),
  attn_output_gate: only(true),
  layer_types: z.array(z.enum(["linear_attention", "full_attention", "indexed_attention"])).nullish(),
  full_attention_interval: size.default(4),
  linear_conv_kernel_dim: size.min(2).default(4),
  linear_key_head_dim: size.default(128),
  linear_value_head_dim: size.default(128),
  linear_num_key_heads: size.default(16),
  linear_num_value_heads: size.default(32),
});
type HybridConfig = z.infer<typeof hybridFields> & { output_gate_type?: "silu" | "sigmoid" | null | undefined };

export const HYBRID_DEFAULTS = {
  vocab_size: 248_320,
  hidden_size: 2048,
  intermediate_size: 12_288,
  num_hidden_layers: 40,
  num_attention_heads: 16,
  num_key_value_heads: 2,
  head_dim: 256,
  max_position_embeddings: 32_768,
};

function gatedDeltaNet(config: HybridConfig, name: string): GatedDeltaNet {
  const { hidden_size: width, linear_num_key_heads: keyHeads, linear_num_value_heads: valueHeads } = config;
  const { linear_key_head_dim: keySize, linear_value_head_dim: valueSize } = config;
  const [keys, values] = [keyHeads * keySize, valueHeads * valueSize];
  const input = (part: string, outputs: number) => projection(`${name}.in_proj_${part}`, width, outputs, false);
  return {
    ...{ keyHeads, keySize, valueHeads, valueSize },
    qkv: input("qkv", 2 * keys + values),
    kernel: kernelModule(`${name}.conv1d`, 2 * keys + values, config.linear_conv_kernel_dim),
    rate: input("b", valueHeads),
    decay: { ...input("a", valueHeads), bias: vector(`${name}.dt_bias`, valueHeads) },
    logDecayScale: vector(`${name}.A_log`, valueHeads),
    norm: rmsNormModule(`${name}.norm`, valueSize, config.rms_norm_eps),
    gate: input("z", values),
    gateActivation: config.output_gate_type ?? "silu",
    output: projection(`${name}.out_proj`, values, width, false),
  };
}

/** Most blocks have linear attention. The others have Qwen 3's, with a gate that is stored beside each query's head. */
export function hybridDecoder(config: HybridConfig, mlp?: (at: string) => Partial<DecoderBlock>): Decoder {
  function attention({ heads, qkv }: DecoderBlock, at: string, index: number): Partial<DecoderBlock> {
    const type = config.layer_types?.[index];
    if (type ? type === "linear_attention" : (index + 1) % config.full_attention_interval !== 0) {
      const net = gatedDeltaNet(config, `${at}.linear_attn`);
      return { mixTokens: (graph, x, keep) => linearAttention(graph, x, net, keep) };
    }
    const both = projection(
      `${at}.self_attn.q_proj`,
      config.hidden_size,
      2 * qkv[0]!.weight.rows,
      config.attention_bias,
    );
    const [queries, outputGate] = apart(both, [heads.headSize, heads.headSize], heads.heads);
    return {
      qkv: qkv.with(0, queries!),
      outputGate: outputGate!,
      headNorms: headNormsOf(config, at, offsetNormModule),
    };
  }
  const decoder = llamaDecoder(config, {
    norm: (name, width) => offsetNormModule(name, width, config.rms_norm_eps),
    block: (block, at, index) => ({ ...attention(block, at, index), ...mlp?.(at) }),
  });
  return { ...decoder, alsoStoredAs: expertAliases() };
}

export const sharedExpertFields = z.object({
  ...expertFields.shape,
  moe_intermediate_size: size.default(512),
  shared_expert_intermediate_size: size.default(512),
});

/** Beside its own experts, every token goes to a shared one, as far as a gate lets it. */
export const withSharedExpert =
  (config: HybridConfig & z.infer<typeof sharedExpertFields> & { norm_topk_prob?: boolean }) =>
  (at: string): Partial<DecoderBlock> => {
    const softmaxOver = config.norm_topk_prob === false ? "all" : "chosen";
    const experts = { ...expertsOf(config, at, config.moe_intermediate_size), softmaxOver } as const;
    const shared = gatedMlp(config, `${at}.mlp.shared_expert`, config.shared_expert_intermediate_size);
    const gate = projection(`${at}.mlp.shared_expert_gate`, config.hidden_size, 1, false);
    return {
      feedForward(graph, x) {
        const share = graph.op("Sigmoid", [unquantisedLinear(graph, x, gate)]);
        return graph.add(runExperts(graph, x, experts), graph.multiply(runMlp(graph, x, shared), share));
      },
    };
  };

const DEFAULTS = { ...HYBRID_DEFAULTS, partial_rotary_factor: 0.25 };

const denseSchema = llamaSchema(
  hybridFields,
  { ...DEFAULTS, hidden_size: 4096, num_hidden_layers: 32, num_key_value_heads: 4 },
  { partialRotary: true },
);
const dense: TextModel = (readConfig) => hybridDecoder(readConfig(denseSchema));

const moeSchema = llamaSchema(
  hybridFields.extend(sharedExpertFields.shape).superRefine(checkExperts),
  { ...DEFAULTS, num_local_experts: 256, num_experts_per_tok: 8 },
  { partialRotary: true },
);
const moe: TextModel = (readConfig) => {
  const config = readConfig(moeSchema);
  return hybridDecoder(config, withSharedExpert(config));
};

export const [qwen35Text, qwen35] = [textOnly(dense), textPart(dense, { tied: false })];
export const [qwen35MoeText, qwen35Moe] = [textOnly(moe), textPart(moe, { tied: false })];
