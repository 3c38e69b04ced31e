import type { NodeAttributes, Value } from "../graph.js";
import type { Matrix } from "../matrix.js";
import type { Rotary } from "./rotary.js";

export interface Heads {
  heads: number;
  headSize: number;
  /** Multiplies the scores. Default: 1 / √headSize. */
  scale?: number;
  /** Added to the scores: [1, heads, span, past + span]. */
  bias?: Value;
}

export interface CausalHeads extends Heads {
  keyValueHeads: number;
  rotary?: Rotary | undefined;
  /** How many tokens each one sees, itself included. Default: all before it. */
  window?: number | undefined;
  /** Scores are squeezed into ±softCap. */
  softCap?: number | undefined;
  /** For each head, a score that takes part in the softmax and has no value. */
  sinks?: Matrix;
  /** ALiBi: how much each head's score falls with every token of distance. */
  slopes?: number[];
}

export function commonAttributes({ heads, headSize, scale = headSize ** -0.5 }: Heads): NodeAttributes {
  return { num_heads: heads, scale: { float: scale } };
}

export function causalAttributes(heads: CausalHeads): NodeAttributes {
  return {
    ...commonAttributes(heads),
    kv_num_heads: heads.keyValueHeads,
    do_rotary: heads.rotary ? 1 : 0,
    rotary_interleaved: heads.rotary?.interleaved ? 1 : 0,
    local_window_size: heads.window,
    softcap: heads.softCap && { float: heads.softCap },
  };
}
