import type { Tensor } from "../../../../formats/weights/tensor.js";
import { ATTENTION_BIAS, eachBlock, expertConfig, hasTensor } from "../config.js";
import type { GgufFile } from "../file.js";
import {
  EXPERTS_LAYOUT,
  HEAD_NORMS,
  halfOfRows,
  type Layout,
  LLAMA_LAYOUT,
  mapValues,
  reorderRows,
  withGainsLessOne,
} from "../layout.js";
import type { GgufFamily, Translation } from "./family.js";

const qwen2: GgufFamily = () => ({ config: { model_type: "qwen2" }, layout: LLAMA_LAYOUT, biased: /attn_[qkv]\.bias/ });

const withHeadNorms = (file: GgufFile, config: Translation["config"], layout: Layout = {}): Translation => ({
  config: { attention_bias: hasTensor(file, ATTENTION_BIAS), ...config },
  layout: { ...LLAMA_LAYOUT, ...HEAD_NORMS, ...layout },
  biased: ATTENTION_BIAS,
});

const qwen3moe: GgufFamily = (file) =>
  withHeadNorms(file, { model_type: "qwen3_moe", ...expertConfig(file), norm_topk_prob: true }, EXPERTS_LAYOUT);

function linearConfig({ metadata }: GgufFile) {
  const valueHeads = metadata.requireNumber(".ssm.time_step_rank");
  return {
    linear_conv_kernel_dim: metadata.requireNumber(".ssm.conv_kernel"),
    linear_num_key_heads: metadata.requireNumber(".ssm.group_count"),
    linear_key_head_dim: metadata.requireNumber(".ssm.state_size"),
    linear_num_value_heads: valueHeads,
    linear_value_head_dim: metadata.requireNumber(".ssm.inner_size") / valueHeads,
  };
}

function reorderColumns(stored: Tensor, source: (column: number) => number): Tensor {
  const order = Int32Array.from({ length: stored.shape[1]! }, (_, column) => source(column));
  function read(rows?: ArrayLike<number>): Float32Array {
    const values = stored.read(rows);
    for (let start = 0; start < values.length; start += order.length) {
      const row = values.slice(start, start + order.length);
      for (let column = 0; column < order.length; column++) values[start + column] = row[order[column]!]!;
    }
    return values;
  }
  return { shape: stored.shape, read };
}

/** transformers groups the heads of values by their head of keys. llama.cpp has the first of every group first. */
function linearLayout(file: GgufFile): Layout {
  const config = linearConfig(file);
  const { linear_num_key_heads: keyHeads, linear_num_value_heads: valueHeads, linear_value_head_dim: size } = config;
  const group = valueHeads / keyHeads;
  const [keys, values] = [2 * keyHeads * config.linear_key_head_dim, valueHeads * size];
  const head = (index: number) => (index % group) * keyHeads + Math.floor(index / group);
  const channel = (index: number) => head(Math.floor(index / size)) * size + (index % size);
  const byHead = reorderRows(head);
  const afterKeys = (row: number) => (row < keys ? row : keys + channel(row - keys));
  // Where there are two places, the second is in files that fuse two projections.
  return {
    "linear_attn.in_proj_qkv": [
      { name: "attn_qkv", take: reorderRows(afterKeys) },
      { name: "attn_qkv_gate", take: reorderRows(afterKeys, keys + values) },
    ],
    "linear_attn.in_proj_z": [
      { name: "attn_gate", take: reorderRows(channel) },
      { name: "attn_qkv_gate", take: reorderRows((row) => keys + values + channel(row), values) },
    ],
    "linear_attn.in_proj_b": [
      { name: "ssm_beta", take: byHead },
      { name: "ssm_beta_alpha", take: (both) => byHead(halfOfRows(0)(both)) },
    ],
    "linear_attn.in_proj_a": [
      { name: "ssm_alpha", take: byHead },
      { name: "ssm_beta_alpha", take: (both) => byHead(halfOfRows(1)(both)) },
    ],
    "linear_attn.conv1d": {
      name: "ssm_conv1d",
      take: (stored) => ({ ...reorderRows(afterKeys)(stored), shape: [stored.shape[0]!, 1, stored.shape.at(-1)!] }),
    },
    "linear_attn.dt_bias": ["ssm_dt.bias", "ssm_dt"].map((name) => ({ name, take: byHead })),
    "linear_attn.A_log": { name: "ssm_a", take: (stored) => mapValues(byHead(stored), (value) => Math.log(-value)) },
    "linear_attn.norm": "ssm_norm",
    "linear_attn.out_proj": { name: "ssm_out", take: (stored) => reorderColumns(stored, channel) },
  };
}

function hybrid(file: GgufFile, config: Translation["config"], mlp: Layout = {}): Translation {
  const layer_types = eachBlock(file, (block) =>
    file.tensors.has(`blk.${block}.ssm_a`) ? "linear_attention" : "full_attention",
  );
  const norms = withGainsLessOne({ ...LLAMA_LAYOUT, ...HEAD_NORMS, post_attention_layernorm: "post_attention_norm" });
  return withHeadNorms(
    file,
    { ...linearConfig(file), layer_types, ...config },
    { ...norms, ...linearLayout(file), ...mlp },
  );
}

const qwen35moe: GgufFamily = (file) =>
  hybrid(
    file,
    {
      model_type: "qwen3_5_moe_text",
      ...expertConfig(file),
      shared_expert_intermediate_size: file.metadata.requireNumber(".expert_shared_feed_forward_length"),
    },
    {
      ...EXPERTS_LAYOUT,
      "mlp.shared_expert.gate_proj": "ffn_gate_shexp",
      "mlp.shared_expert.up_proj": "ffn_up_shexp",
      "mlp.shared_expert.down_proj": "ffn_down_shexp",
      "mlp.shared_expert_gate": {
        name: "ffn_gate_inp_shexp",
        take: ({ shape, read }) => ({ shape: [1, shape.at(-1)!], read: () => read() }),
      },
    },
  );

export const QWEN_FAMILIES: Record<string, GgufFamily> = {
  qwen2,
  qwen3: (file) => withHeadNorms(file, { model_type: "qwen3" }),
  qwen3moe,
  qwen35: (file) => hybrid(file, { model_type: "qwen3_5_text" }),
  qwen35moe,
};
