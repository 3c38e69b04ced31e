import { type Alias, withPrefix } from "../../formats/weights/tensor.js";
import type { Graph, Value } from "../graph/graph.js";
import { chosenRows, lookUp, rowRange, type TableRows } from "../graph/layers/embedding.js";
import { linear, unquantisedLinear } from "../graph/layers/linear.js";
import { type Mlp, runMlp } from "../graph/layers/mlp.js";
import { type Norm, normalise } from "../graph/layers/norm.js";
import { type Keep, type SelfAttention, selfAttention } from "../graph/layers/self-attention.js";
import type { Network } from "./network.js";

/** A norm, or what a family has in its place. `stream` is the residual stream before the sublayer. */
export type Transform = Norm | ((graph: Graph, x: Value, stream: Value) => Value);

/** What sets one family of decoders apart from the others. */
export interface Decoder extends Pick<Network, "width" | "maxTokens" | "overflowsFloat16"> {
  /** How many residual streams of that width lie side by side. Default: 1. */
  streams?: number;
  /** What may stand before a tensor's name in a checkpoint. */
  prefixes: string[];
  /** Where else a checkpoint may keep a tensor. */
  alsoStoredAs?(name: string): Alias[];
  vocabulary: TableRows;
  embeddings: string;
  /** What becomes of the embeddings before the first block. */
  prepare?(graph: Graph, embeddings: Value): Value;
  blocks: DecoderBlock[];
  finalNorm: Transform;
  /** The embeddings serve as the output head. */
  tied: boolean;
  logitScale?: number;
  logitCap?: number | null;
}

export interface DecoderBlock extends SelfAttention, Mlp {
  attentionNorm: Transform;
  /** Without one, the MLP reads the same input as attention, side by side with it. */
  mlpNorm: Transform | undefined;
  /** For the outputs of attention and of the MLP. */
  outputNorms?: [Transform, Transform];
  /** These stand in for attention, and for the MLP. */
  mixTokens?(graph: Graph, x: Value, keep: Keep): Value;
  feedForward?(graph: Graph, x: Value, stream: Value): Value;
  /** What becomes of the residual stream before the block, and after it. */
  before?(graph: Graph, stream: Value): Value;
  after?(graph: Graph, stream: Value, keep: Keep): Value;
}

const HEAD = "lm_head.weight";

export function decoderNetwork(decoder: Decoder): Network {
  const { width, streams = 1, vocabulary, embeddings, blocks, alsoStoredAs = () => [] } = decoder;
  const prefixed = (alias: Alias) => [...decoder.prefixes, ""].map((prefix) => withPrefix(prefix, alias));

  return {
    kind: "decoder",
    blocks: blocks.length,
    width: streams * width,
    maxTokens: decoder.maxTokens,
    overflowsFloat16: decoder.overflowsFloat16 ?? false,
    aliases: (name) => [name, ...(name === HEAD && decoder.tied ? [embeddings] : alsoStoredAs(name))].flatMap(prefixed),
    embed: (graph) => embed(graph, decoder),
    block: (graph, x, index, keep = (all) => all, carried = {}) => runBlock(graph, x, blocks[index]!, keep, carried),
    vocabulary,
    logits: (graph, x, tokens) =>
      logitsBy(graph, x, decoder, (states) =>
        unquantisedLinear(graph, states, { weight: chosenRows(HEAD, vocabulary, width, tokens) }),
      ),
    logitRange: (graph, x, first, count) =>
      logitsBy(graph, x, decoder, (states) =>
        linear(graph, graph.cast(states, graph.float), rowRange(HEAD, vocabulary, width, first, count)),
      ),
  };
}

export function embed(graph: Graph, { embeddings, vocabulary, width, prepare = (_, x) => x }: Decoder): Value {
  return prepare(graph, lookUp(graph, embeddings, vocabulary, width));
}

function transform(graph: Graph, x: Value, by: Transform | undefined, stream = x): Value {
  if (!by) return x;
  return typeof by === "function" ? by(graph, x, stream) : normalise(graph, x, by);
}

function logitsBy(
  graph: Graph,
  x: Value,
  { finalNorm, logitScale = 1, logitCap }: Decoder,
  head: (states: Value) => Value,
): Value {
  const products = graph.cast(head(transform(graph, graph.cast(x, "float32"), finalNorm)), "float32");
  if (!logitCap) return graph.times(products, logitScale);
  return graph.times(graph.op("Tanh", [graph.times(products, logitScale / logitCap)]), logitCap);
}

/**
 * Folding each norm's gain and a rotation of the stream into the weights would save a rotation at run time, but int8
 * would then meet outliers before the gain has damped them.
 */
function runBlock(
  graph: Graph,
  entering: Value,
  block: DecoderBlock,
  keep: Keep,
  carried: Record<string, Value>,
): Value {
  const write = (stream: Value, output: Value, sublayer: 0 | 1) =>
    graph.add(stream, transform(graph, output, block.outputNorms?.[sublayer], stream));

  const input = block.before?.(graph, entering) ?? entering;
  const read = transform(graph, input, block.attentionNorm);
  const x = write(
    keep(input),
    block.mixTokens?.(graph, read, keep) ?? selfAttention(graph, read, block, keep, carried),
    0,
  );

  const next = block.mlpNorm ? transform(graph, x, block.mlpNorm) : keep(read);
  const output = write(x, block.feedForward?.(graph, next, x) ?? runMlp(graph, next, block), 1);
  return block.after?.(graph, output, keep) ?? output;
}
