import { boundaries } from "../batch.js";
import type { Graph, Value } from "../graph.js";
import { pastOf, remember } from "./memory.js";
import { type Rotary, rotaryTables } from "./rotary.js";
import { pad, perSequence, placesOfTokens, unpad } from "./tokens.js";

interface Heads {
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
  /** ALiBi: how much each head's score falls with every token of distance. */
  slopes?: number[];
}

/** Each token attends to those before it. `qkv` holds each token's queries, keys and values side by side. */
export function causalAttention(graph: Graph, qkv: Value, heads: CausalHeads): Value {
  // No token looks ahead, so padding on the right may pass for text.
  const ends = perSequence(graph, "padded ends", ({ sequences, past, span }) =>
    new Int32Array(sequences.length).fill(past + span - 1),
  );
  return paddedAttention(graph, qkv, ends, heads.slopes ? { ...heads, bias: alibi(graph, heads.slopes) } : heads, 1);
}

function alibi(graph: Graph, slopes: number[]): Value {
  const offsets = graph.feed("offsets of keys", "float32", 4, ({ past, span }) => {
    const keys = past + span;
    const data = new Float32Array(span * keys);
    for (let query = 0; query < span; query++) {
      for (let key = 0; key < past + query; key++) data[query * keys + key] = key - past - query;
    }
    return { data, dims: [1, 1, span, keys] };
  });
  return graph.cast(graph.multiply(offsets, graph.constant("float32", slopes, [1, slopes.length, 1, 1])), graph.float);
}

/** Each token attends to its whole sequence. */
export function fullAttention(graph: Graph, qkv: Value, heads: Heads): Value {
  if (graph.target.device === "cuda") return packedAttention(graph, qkv, heads);
  const ends = perSequence(graph, "ends", ({ sequences }) => Int32Array.from(sequences, ({ length }) => length - 1));
  return paddedAttention(graph, qkv, ends, { ...heads, keyValueHeads: heads.heads }, 0);
}

function paddedAttention(graph: Graph, qkv: Value, ends: Value, heads: CausalHeads, causal: number): Value {
  const span = graph.feed("span", "int32", 0, (batch) => ({ data: Int32Array.of(batch.past + batch.span), dims: [] }));
  const [cos, sin] = heads.rotary ? rotaryTables(graph, heads.rotary) : [];
  const none = undefined;
  const past = graph.remembers ? ["keys", "values"].map((part) => pastOf(graph, `${part} ${qkv.name}`, heads)) : [];
  const [context, ...present] = graph.outputs(
    // The CUDA kernel insists on also returning the keys and values.
    graph.target.device === "cuda" || graph.remembers ? 3 : 1,
    "ms.GroupQueryAttention",
    [pad(graph, qkv), none, none, past[0], past[1], ends, span, cos, sin, none, heads.bias],
    {
      ...commonAttributes(heads),
      kv_num_heads: heads.keyValueHeads,
      causal,
      do_rotary: cos ? 1 : 0,
      rotary_interleaved: heads.rotary?.interleaved ? 1 : 0,
      local_window_size: heads.window,
      softcap: heads.softCap && { float: heads.softCap },
    },
  );
  for (const [part, feed] of past.entries()) remember(graph, feed, present[part]!, heads);
  return unpad(graph, context!);
}

/** CUDA's kernel for sequences that lie end to end. It has no bfloat16, and attention's inputs fit float16. */
function packedAttention(graph: Graph, qkv: Value, heads: Heads): Value {
  const type = graph.float === "float32" ? "float32" : "float16";
  const starts = graph.feed("starts", "int32", 1, (batch) => ({
    data: boundaries(batch),
    dims: [batch.sequences.length + 1],
  }));
  const places = graph.feed("places, then padding", "int32", 2, (batch) => {
    const { sequences, span } = batch;
    const data = new Int32Array(sequences.length * span);
    data.set(placesOfTokens(batch));
    let next = batch.tokens;
    sequences.forEach(({ length }, row) => {
      for (let position = length; position < span; position++) data[next++] = row * span + position;
    });
    return { data, dims: [sequences.length, span] };
  });
  const parts = graph.outputs(3, "Split", [graph.cast(qkv, type)], { axis: 1, num_outputs: 3 });
  const inputs = [...parts, undefined, places, starts, heads.bias && graph.cast(heads.bias, type)];
  return graph.cast(graph.op("ms.PackedMultiHeadAttention", inputs, commonAttributes(heads)), graph.float);
}

function commonAttributes({ heads, headSize, scale = headSize ** -0.5 }: Heads) {
  return { num_heads: heads, scale: { float: scale } };
}
