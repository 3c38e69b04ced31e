import type { Batch } from "../../runtime/batch.js";
import type { Graph, NodeAttributes, Value } from "../graph.js";
import { derive, filled, type Matrix, matrix } from "../matrix.js";
import { type Activation, activate } from "./activation.js";
import { linear, type Projection, unquantisedLinear } from "./linear.js";
import { type Norm, normalise, rmsNorm } from "./norm.js";
import { pad, unpad } from "./tokens.js";

/** Attention whose memory of a text is one matrix for each head, rewritten at each token by the gated delta rule. */
export interface GatedDeltaNet {
  keyHeads: number;
  keySize: number;
  valueHeads: number;
  valueSize: number;
  /** Queries, keys and values side by side, and the kernel that then mixes each channel with its past. */
  qkv: Projection;
  kernel: Matrix;
  /** For each head of the values: how much is written, and how much is forgotten. */
  rate: Projection;
  decay: Projection;
  logDecayScale: Matrix;
  /** What is read is normalised by head, and then gated. */
  norm: Norm;
  gate: Projection;
  gateActivation: Activation;
  output: Projection;
}

/** Rounding errors would add up along a text, so all between the projections is in float32. */
export function linearAttention(graph: Graph, x: Value, net: GatedDeltaNet, keep: (x: Value) => Value): Value {
  const { keyHeads, keySize, valueHeads, valueSize } = net;
  const mixed = causalConvolution(graph, graph.cast(linear(graph, x, net.qkv), "float32"), net.kernel);
  const shared = Array.from({ length: valueHeads }, (_, head) => Math.floor((head * keyHeads) / valueHeads));
  const [queries, keys] = [0, 1].map((part) => {
    const heads = graph.reshape(graph.columns(mixed, part * keyHeads * keySize, keyHeads * keySize), 0, -1, keySize);
    const unit = rmsNorm(graph, heads, { gain: filled(keySize ** -0.5, keySize), epsilon: 1e-6 / keySize });
    return graph.reshape(graph.op("Gather", [unit, graph.constant("int32", shared)], { axis: 1 }), 0, -1);
  });
  const values = graph.columns(mixed, 2 * keyHeads * keySize, valueHeads * valueSize);

  const perHead = (op: string, source: Projection) =>
    graph.op(op, [unquantisedLinear(graph, graph.cast(x, "float32"), source)]);
  const scale = derive("negative exp", [net.logDecayScale], (logs) => logs.map((log) => -Math.exp(log)));
  const decay = graph.multiply(perHead("Softplus", net.decay), graph.vector(scale, "float32"));
  const read = recurrent(graph, "ms.LinearAttention", [valueHeads, keySize, valueSize], {
    inputs: (past) => [
      ...[queries!, keys!, values].map((part) => pad(graph, part)),
      past,
      pad(graph, decay),
      pad(graph, perHead("Sigmoid", net.rate)),
    ],
    attributes: {
      q_num_heads: valueHeads,
      kv_num_heads: valueHeads,
      update_rule: "gated_delta",
      scale: { float: keySize ** -0.5 },
    },
    key: values.name,
  });

  const gate = activate(graph, linear(graph, keep(x), net.gate), net.gateActivation);
  return linear(
    graph,
    graph.multiply(graph.cast(normalise(graph, keep(read), { ...net.norm, heads: valueHeads }), graph.float), gate),
    net.output,
  );
}

/** The weight of a PyTorch `Conv1d` that has one kernel for each channel. */
export function kernelModule(name: string, channels: number, size: number): Matrix {
  const source = matrix(`${name}.weight`, channels, size);
  return { ...source, read: (tensors) => tensors.read(source.recipe, [channels, 1, size]) };
}

/** Mixes each channel with its values at earlier tokens, `dilation` apart, and applies SiLU. In float32. */
export function causalConvolution(graph: Graph, x: Value, kernel: Matrix, dilation = 1): Value {
  const { rows: channels, columns: size } = kernel;
  return recurrent(graph, "ms.CausalConvWithState", [(size - 1) * dilation, channels], {
    inputs: (past) => [pad(graph, x), graph.matrix(kernel, "float32", [channels, 1, size]), undefined, past],
    attributes: { channels_last: 1, dilation, activation: "silu" },
    key: x.name,
  });
}

/** An operator on padded sequences that carries a state of `dims` for each. After a shared prefix, that is cached. */
function recurrent(
  graph: Graph,
  op: string,
  dims: number[],
  node: { inputs(past?: Value): (Value | undefined)[]; attributes: NodeAttributes; key: string },
): Value {
  const rank = dims.length + 1;
  const mostValues = dims.reduce((product, length) => product * length);
  const blank = ({ sequences: { length } }: Batch) => ({
    data: new Float32Array(length * mostValues),
    dims: [length, ...dims],
  });
  const past = graph.cachesKv ? graph.feed(`state ${op} ${node.key}`, "float32", rank, blank) : undefined;
  const [output, present] = graph.outputs(2, op, node.inputs(past), node.attributes);
  if (past) graph.kvCache.set(past.name, { ...present!, rank, mostValues });
  return unpad(graph, output!);
}
