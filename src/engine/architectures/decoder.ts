import type { Graph, Value } from "../graph/graph.js";
import { type Activation, activate } from "../graph/layers/activation.js";
import { causalAttention } from "../graph/layers/attention.js";
import { chosenRows, lookUp, rowRange, type TableRows } from "../graph/layers/embedding.js";
import type { CausalHeads } from "../graph/layers/heads.js";
import {
  linear,
  type Projection,
  readingRotated,
  together,
  unquantisedLinear,
  writingRotated,
} from "../graph/layers/linear.js";
import { type Norm, normalise } from "../graph/layers/norm.js";
import { Rotation } from "../quantise/rotation.js";
import type { Network } from "./network.js";

/** What sets one family of decoders apart from the others, as plain data. */
export interface Decoder extends Pick<Network, "width" | "maxTokens" | "overflowsFloat16"> {
  /** What may stand before a tensor's name in a checkpoint. */
  prefixes: string[];
  vocabulary: TableRows;
  embeddings: string;
  /** What becomes of the embeddings before the first block. */
  prepare?(graph: Graph, embeddings: Value): Value;
  blocks: DecoderBlock[];
  finalNorm: Norm;
  /** The embeddings serve as the output head. */
  tied: boolean;
  logitScale?: number;
  logitCap?: number | null;
}

export interface DecoderBlock {
  heads: CausalHeads;
  attentionNorm: Norm;
  /** Queries, keys and values. */
  qkv: Projection[];
  /** For each head of the queries, and of the keys. */
  headNorms?: [Norm, Norm];
  attentionOutput: Projection;
  /** Without one, the MLP reads the same input as attention, side by side with it. */
  mlpNorm: Norm | undefined;
  activation: Activation;
  /** The projection that is activated, and the one that multiplies the result in a gated MLP. */
  expand: Projection[];
  contract: Projection;
  /** For the outputs of attention and of the MLP. */
  outputNorms?: [Norm, Norm];
}

const HEAD = "lm_head.weight";

export function decoderNetwork(decoder: Decoder): Network {
  const { width, vocabulary, embeddings, blocks, prepare = (_, x) => x } = decoder;
  const prefixed = (name: string) => [...decoder.prefixes.map((prefix) => prefix + name), name];

  return {
    kind: "decoder",
    blocks: blocks.length,
    width,
    maxTokens: decoder.maxTokens,
    overflowsFloat16: decoder.overflowsFloat16 ?? false,
    aliases: (name) => (name === HEAD && decoder.tied ? [name, embeddings] : [name]).flatMap(prefixed),
    embed: (graph) => prepare(graph, lookUp(graph, embeddings, vocabulary, width)),
    block: (graph, x, index, keep = (all) => all) => runBlock(graph, x, blocks[index]!, keep),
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

function logitsBy(
  graph: Graph,
  x: Value,
  { finalNorm, logitScale = 1, logitCap }: Decoder,
  head: (states: Value) => Value,
): Value {
  const times = (value: Value, factor: number) =>
    factor === 1 ? value : graph.multiply(value, graph.scalar(factor, "float32"));
  const products = graph.cast(head(normalise(graph, graph.cast(x, "float32"), finalNorm)), "float32");
  if (!logitCap) return times(products, logitScale);
  return times(graph.op("Tanh", [times(products, logitScale / logitCap)]), logitCap);
}

function runBlock(graph: Graph, input: Value, block: DecoderBlock, keep: (x: Value) => Value): Value {
  const perHead = new Rotation(graph, block.heads.headSize, 128);
  const context = causalAttention(graph, projectHeads(graph, input, block, perHead), block.heads);
  const output = readingRotated(perHead, block.attentionOutput);
  const x = write(graph, keep(input), keep(context), output, block.outputNorms?.[0]);

  const [activated, multiplier] = block.expand.map((source) =>
    block.mlpNorm ? read(graph, x, block.mlpNorm, source) : read(graph, keep(input), block.attentionNorm, source),
  );
  const hidden = activate(graph, activated!, block.activation);
  return write(
    graph,
    x,
    multiplier ? graph.multiply(hidden, multiplier) : hidden,
    block.contract,
    block.outputNorms?.[1],
  );
}

/**
 * Normalises the residual stream and projects it. Folding the gain and a rotation of the stream into the weights would
 * save a rotation at run time, but int8 would then meet outliers before the gain has damped them.
 */
function read(graph: Graph, stream: Value, norm: Norm, source: Projection): Value {
  return linear(graph, normalise(graph, stream, norm), source);
}

/** Projects `x`, normalises that if there is a `norm`, and adds it to the residual stream. */
function write(graph: Graph, stream: Value, x: Value, source: Projection, norm?: Norm): Value {
  const output = linear(graph, x, source);
  return graph.add(stream, norm ? normalise(graph, output, norm) : output);
}

/** Each token's queries, keys and values, side by side. */
function projectHeads(graph: Graph, x: Value, block: DecoderBlock, perHead: Rotation): Value {
  const { attentionNorm, headNorms, heads } = block;
  const sources = block.qkv.with(2, writingRotated(perHead, block.qkv[2]!));
  if (!headNorms) return read(graph, x, attentionNorm, together(...sources));
  const parts = sources.map((source, index) => {
    const part = read(graph, x, attentionNorm, source);
    const norm = headNorms[index];
    if (!norm) return part;
    return graph.reshape(normalise(graph, graph.reshape(part, -1, heads.headSize), norm), -1, source.weight.rows);
  });
  return graph.op("Concat", parts, { axis: 1 });
}
