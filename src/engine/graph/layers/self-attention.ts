import { Rotation } from "../../quantise/rotation.js";
import type { Graph, Value } from "../graph.js";
import { causalAttention } from "./attention.js";
import type { CausalHeads } from "./heads.js";
import { linear, type Projection, readingRotated, together, writingRotated } from "./linear.js";
import { type Norm, normalise } from "./norm.js";

/** Picks the rows of the tokens whose output is wanted. */
export type Keep = (x: Value) => Value;

/** A decoder's attention, with its projections. */
export interface SelfAttention {
  heads: CausalHeads;
  /** Queries, keys and values. Only the queries where keys and values are borrowed. */
  qkv: Projection[];
  /** For the same, each over as many channels at a time as it has gains. */
  headNorms?: Norm[];
  /** The name under which keys and values are lent to later blocks, or borrowed from an earlier one. */
  sharedKv?: string | undefined;
  /** Its sigmoid multiplies what attention returns. */
  outputGate?: Projection;
  attentionOutput: Projection;
}

export function selfAttention(
  graph: Graph,
  x: Value,
  layer: SelfAttention,
  keep: Keep,
  carried: Record<string, Value>,
): Value {
  const { heads, qkv, outputGate, attentionOutput } = layer;
  const attend = (sources: Projection[]) =>
    keep(causalAttention(graph, project(graph, x, sources, layer, carried), heads));
  // A gate works on single channels, so it cannot follow a rotation that is folded into the values.
  if (outputGate) {
    const gate = graph.op("Sigmoid", [linear(graph, keep(x), outputGate)]);
    return linear(graph, graph.multiply(attend(qkv), gate), attentionOutput);
  }
  const perHead = new Rotation(graph, heads.headSize, 128);
  const context = attend(qkv.map((source, part) => (part === 2 ? writingRotated(perHead, source) : source)));
  return linear(graph, context, readingRotated(perHead, attentionOutput));
}

/** Each token's queries, keys and values, side by side. */
function project(
  graph: Graph,
  x: Value,
  sources: Projection[],
  { headNorms, sharedKv }: SelfAttention,
  carried: Record<string, Value>,
): Value {
  if (!headNorms && !sharedKv) return linear(graph, x, together(...sources));
  const [queries, ...own] = sources.map((source, part) => {
    const [projected, norm] = [linear(graph, x, source), headNorms?.[part]];
    return norm ? normalise(graph, projected, { ...norm, heads: source.weight.rows / norm.gain.columns }) : projected;
  });
  if (sharedKv && own.length > 0) carried[sharedKv] = graph.op("Concat", own, { axis: 1 });
  return graph.op("Concat", [queries, ...(sharedKv ? [carried[sharedKv]] : own)], { axis: 1 });
}
