import { int8Product } from "../../quantise/int8.js";
import { Rotation } from "../../quantise/rotation.js";
import type { Graph, Value } from "../graph.js";
import { derive, joinVectors, type Matrix, matrix, stackRows, vector } from "../matrix.js";
import { byExpert, type Dispatch } from "./routing.js";

export interface Projection {
  /** [outputs, inputs], as PyTorch stores it. */
  weight: Matrix;
  bias?: Matrix | undefined;
  /** The input arrives rotated already, and the weight expects that. */
  rotated?: boolean;
  /** Asks for about 15 bits where there would be 8: for every token, or for those at these indices. */
  exact?: true | Value | undefined;
}

/** One projection for each expert, all of one shape. */
export interface ExpertProjections extends Dispatch {
  each: Projection[];
}

export type Linear = (graph: Graph, x: Value, source: Projection | ExpertProjections) => Value;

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

/** Of every `period` rows, `size` from `first` on. */
export function takeRuns(values: Float32Array, run: Record<"first" | "size" | "period", number>, width: number) {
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
export function linear(graph: Graph, x: Value, source: Projection | ExpertProjections): Value {
  if (!graph.quantised) return unquantisedLinear(graph, x, source);
  return (graph.quantisedLinear ?? int8Linear)(graph, x, source);
}

const unpack = (source: Projection | ExpertProjections) =>
  "each" in source ? { each: source.each, dispatch: source } : { each: [source], dispatch: undefined };

export function int8Linear(graph: Graph, x: Value, source: Projection | ExpertProjections): Value {
  const { each, dispatch } = unpack(source);
  const { weight, bias, rotated, exact } = each[0]!;
  const rotation = new Rotation(graph, weight.columns, rotated ? 1 : RUN_TIME_BLOCK);
  const weights = each.map((one) => rotation.eachRow(one.weight));
  const product = int8Product(graph, rotation.apply(x), weights, { exact, dispatch });
  if (!bias) return product;
  if (!dispatch) return graph.add(product, graph.vector(bias));
  return graph.add(
    product,
    graph.gather(graph.matrix(stackRows(each.map((one) => one.bias!))), dispatch.routing.expertOf),
  );
}

/** Applies a projection in the type of `x`. For heads and routers, which are small and decide the result. */
export function unquantisedLinear(graph: Graph, x: Value, source: Projection | ExpertProjections): Value {
  const { each, dispatch } = unpack(source);
  const type = x.type as Graph["float"];
  return byExpert(graph, [x], dispatch, ([rows], expert) => {
    const { weight, bias } = each[expert]!;
    return graph.op("Gemm", [rows, graph.matrix(weight, type), bias && graph.vector(bias, type)], { transB: 1 });
  });
}
