// Where llama.cpp's converter puts the tensors of transformers, and how to undo what it does to them.

import { type Alias, nameOf, type Tensor, type TensorPart } from "../../../formats/weights/tensor.js";

/**
 * By a module's name in transformers: its name in GGUF, or several to try in turn. Both leave out the block's prefix
 * and `.weight` or `.bias`. One entry stands for all of a block's experts, which GGUF stacks.
 */
export type Layout = Record<string, Alias | Alias[]>;

export const LLAMA_LAYOUT = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  lm_head: ["output", "token_embd"],
  input_layernorm: "attn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  post_attention_layernorm: "ffn_norm",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
} satisfies Layout;

export const HEAD_NORMS = { "self_attn.q_norm": "attn_q_norm", "self_attn.k_norm": "attn_k_norm" };

export const OUTPUT_NORMS = {
  post_attention_layernorm: "post_attention_norm",
  post_feedforward_layernorm: "post_ffw_norm",
};

/** Gives the tensor whose row `row` is the stored one's row `source(row)`. It has `length` rows, or as many as that. */
export const reorderRows =
  (source: (row: number) => number, length?: number) =>
  (stored: Tensor): Tensor => {
    const count = length ?? stored.shape[0]!;
    const all = () => Array.from({ length: count }, (_, row) => row);
    return { shape: stored.shape.with(0, count), read: (rows) => stored.read(Array.from(rows ?? all(), source)) };
  };

export const halfOfRows = (half: 0 | 1) => (stored: Tensor) => {
  const length = stored.shape[0]! / 2;
  return reorderRows((row) => half * length + row, length)(stored);
};

export const EXPERTS_LAYOUT: Layout = {
  "mlp.gate": "ffn_gate_inp",
  "mlp.experts.gate_proj": ["ffn_gate_exps", { name: "ffn_gate_up_exps", take: halfOfRows(0) }],
  "mlp.experts.up_proj": ["ffn_up_exps", { name: "ffn_gate_up_exps", take: halfOfRows(1) }],
  "mlp.experts.down_proj": "ffn_down_exps",
};

export const mapValues = (stored: Tensor, change: (value: number) => number): Tensor => ({
  shape: stored.shape,
  read: (rows) => stored.read(rows).map(change),
});

/** For a family whose checkpoints store each gain less one. GGUF stores the gain. */
export function withGainsLessOne(layout: Layout): Layout {
  const lessOne = (name: string): TensorPart => ({ name, take: (stored) => mapValues(stored, (gain) => gain - 1) });
  const undo = (alias: Alias) => (nameOf(alias).endsWith("_norm") ? lessOne(nameOf(alias)) : alias);
  return Object.fromEntries(Object.entries(layout).map(([module, aliases]) => [module, [aliases].flat().map(undo)]));
}
