import { int8Product } from "../../quantise/int8.js";
import { Rotation } from "../../quantise/rotation.js";
import type { Graph, Value } from "../graph.js";
import { derive, joinVectors, type Matrix, matrix, stackRows, vector } from "../matrix.js";

export interface Projection {
  /** [outputs, inputs], as PyTorch stores it. */
  weight: Matrix;
  bias?: Matrix | undefined;
  /** The input arrives rotated already, and the weight expects that. */
  rotated?: boolean;
  /** Asks for about 15 bits where there would be 8: for every token, or for those at these indices. */
  exact?: true | Value | undefined;
}

export type Linear = (graph: Graph, x: Value, source: Projection) => Value;

/** A rotation at run time costs in proportion to its block. */
const RUN_TIME_BLOCK = 32;

/** The PyTorch `Linear` module of this name. */
export function projection(name: string, inputs: number, outputs: number, hasBias: boolean): Projection {
  return {
    weight: matrix(`${name}.weight`, outputs, inputs),
    bias: hasBias ? vector(`${name}.bias`, outputs) : undefined,
  };
}

/** Several projections of one input as a single product, with their outputs side by side. */
export function together(...parts: Projection[]): Projection {
  const bias = parts[0]!.bias && joinVectors(parts.map((part) => part.bias!));
  return { weight: stackRows(parts.map((part) => part.weight)), bias };
}

/** The parts of a projection that a checkpoint keeps as one: `sizes` outputs each, `repeats` times in turn. */
export function apart({ weight, bias }: Projection, sizes: number[], repeats = 1): Projection[] {
  let next = 0;
  return sizes.map((size) => {
    const run = { first: next, size, period: weight.rows / repeats };
    next += size;
    const label = `part ${Object.values(run)}`;
    const count = size * repeats;
    return {
      weight: derive(label, [weight], (values) => takeRuns(values, run, weight.columns), { rows: count }),
      bias: bias && derive(label, [bias], (values) => takeRuns(values, run, 1), { columns: count }),
    };
  });
}

function takeRuns(values: Float32Array, run: Record<"first" | "size" | "period", number>, width: number) {
  const taken = new Float32Array((values.length / run.period) * run.size);
  for (let from = run.first * width, to = 0; to < taken.length; from += run.period * width, to += run.size * width) {
    taken.set(values.subarray(from, from + run.size * width), to);
  }
  return taken;
}

export function readingRotated(rotation: Rotation, source: Projection): Projection {
  return { ...source, weight: rotation.eachRow(source.weight), rotated: true };
}

export function writingRotated(rotation: Rotation, source: Projection): Projection {
  return { ...source, weight: rotation.eachColumn(source.weight), bias: source.bias && rotation.eachRow(source.bias) };
}

/** Applies a projection to [tokens, inputs] in the graph's precision. */
export function linear(graph: Graph, x: Value, source: Projection): Value {
  if (!graph.quantised) return unquantisedLinear(graph, x, source);
  return (graph.quantisedLinear ?? int8Linear)(graph, x, source);
}

export function int8Linear(graph: Graph, x: Value, source: Projection): Value {
  if (!source.rotated) {
    const rotation = new Rotation(graph, source.weight.columns, RUN_TIME_BLOCK);
    return int8Linear(graph, rotation.apply(x), readingRotated(rotation, source));
  }
  const product = int8Product(graph, x, source.weight, source.exact);
  return source.bias ? graph.add(product, graph.vector(source.bias)) : product;
}

/** Applies a projection in the type of `x`. For heads, which are small and decide the result. */
export function unquantisedLinear(graph: Graph, x: Value, { weight, bias }: Projection): Value {
  const type = x.type as Graph["float"];
  return graph.op("Gemm", [x, graph.matrix(weight, type), bias && graph.vector(bias, type)], { transB: 1 });
}
