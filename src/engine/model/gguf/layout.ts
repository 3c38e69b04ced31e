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

/** The tensor whose row `row` is the stored one's row `source(row)`. */
export function reorderRows(stored: Tensor, source: (row: number) => number, length = stored.shape[0]!): Tensor {
  return {
    shape: stored.shape.with(0, length),
    read: (rows) => stored.read(rows ? Array.from(rows, source) : Array.from({ length }, (_, row) => source(row))),
  };
}

export const mapValues = (stored: Tensor, change: (value: number) => number): Tensor => ({
  shape: stored.shape,
  read: (rows) => stored.read(rows).map(change),
});

/** llama.cpp rotates neighbouring channels of a head, and transformers its two halves. */
export function unpermuted(headSize: number): Layout {
  const half = headSize / 2;
  const source = (row: number) => row - (row % headSize) + 2 * (row % half) + Math.floor((row % headSize) / half);
  const take = (stored: Tensor) => reorderRows(stored, source);
  return { "self_attn.q_proj": { name: "attn_q", take }, "self_attn.k_proj": { name: "attn_k", take } };
}

/** For a family whose checkpoints store each gain less one. GGUF stores the gain. */
export function withGainsLessOne(layout: Layout): Layout {
  const lessOne = (name: string): TensorPart => ({ name, take: (stored) => mapValues(stored, (gain) => gain - 1) });
  const undo = (alias: Alias) => (nameOf(alias).endsWith("_norm") ? lessOne(nameOf(alias)) : alias);
  return Object.fromEntries(Object.entries(layout).map(([module, aliases]) => [module, [aliases].flat().map(undo)]));
}
