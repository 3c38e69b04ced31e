import type { Graph, Value } from "../graph.js";
import { bandedAttention } from "./banded-attention.js";
import { packedAttention, pagedAttention } from "./cuda-attention.js";
import { type CausalHeads, causalAttributes, type Heads } from "./heads.js";
import { rotaryTables } from "./rotary.js";
import { pad, perSequence, unpad } from "./tokens.js";

/** The tokens of a prefix that memory is set aside for. */
const PREFIX_ROOM = 4096;
/** Flash attention takes no larger heads. */
const MAX_PAGED_HEAD_SIZE = 256;

/** Each token attends to those before it. `qkv` holds each token's queries, keys and values side by side. */
export function causalAttention(graph: Graph, qkv: Value, heads: CausalHeads): Value {
  const isPlain = !heads.slopes && !graph.sharesPrefix;
  if (isPlain && graph.float !== "float32" && heads.headSize <= MAX_PAGED_HEAD_SIZE)
    return pagedAttention(graph, qkv, heads);
  if (isPlain && graph.target.device === "cpu" && !heads.softCap && !heads.sinks)
    return bandedAttention(graph, qkv, heads);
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
  const past = graph.cachesKv ? ["keys", "values"].map((part) => pastOf(graph, `${part} ${qkv.name}`, heads)) : [];
  const [context, ...present] = graph.outputs(
    // The CUDA kernel insists on also returning the keys and values.
    graph.target.device === "cuda" || graph.cachesKv ? 3 : 1,
    "ms.GroupQueryAttention",
    [
      pad(graph, qkv),
      none,
      none,
      past[0],
      past[1],
      ends,
      span,
      cos,
      sin,
      none,
      heads.bias,
      heads.sinks && graph.vector(heads.sinks),
    ],
    { ...causalAttributes(heads), causal },
  );
  for (const [part, feed] of past.entries()) cacheKv(graph, feed, present[part]!, heads);
  return unpad(graph, context!);
}

/** The keys or the values of a batch's `past`: [sequences, heads, past, headSize]. Empty until some are cached. */
export function pastOf(graph: Graph, key: string, heads: CausalHeads): Value {
  return graph.feed(key, "float32", 4, ({ sequences }) => ({
    data: new Float32Array(),
    dims: [sequences.length, heads.keyValueHeads, 0, heads.headSize],
  }));
}

/** Makes the shared tokens' part of `present` the `past` of later batches. */
export function cacheKv(graph: Graph, past: Value, present: Value, heads: CausalHeads): void {
  const end = graph.feed("shared", "int32", 1, ({ shared }) => ({ data: Int32Array.of(shared), dims: [1] }));
  const kept = graph.op("Slice", [present, graph.constant("int32", [0]), end, graph.constant("int32", [2])]);
  graph.kvCache.set(past.name, { ...kept, rank: 4, mostValues: PREFIX_ROOM * heads.keyValueHeads * heads.headSize });
}
