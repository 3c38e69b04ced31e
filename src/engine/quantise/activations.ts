import type { Control } from "../../options.js";
import type { Graph, Value } from "../graph/graph.js";
import { type Linear, unquantisedLinear } from "../graph/layers/linear.js";
import type { Matrix } from "../graph/matrix.js";
import type { Program, Step } from "../programs/program.js";
import { runReference } from "../runtime/reference.js";

export type TokenTest = (sequence: number[], position: number) => boolean;

/** Of one projection. All but `outputMean` have one value for each input channel. */
export interface Measurements {
  mean: Float32Array;
  variance: Float32Array;
  weightSquares: Float32Array;
  outputMean: Float32Array;
}

/**
 * How much an exact token counts. Its outliers would spoil the scaling for all other tokens, but scaled with no regard
 * to them, they are too large even for 15 bits.
 */
export const EXACT_SHARE = 0.02;

/** Runs the sequences in float32 and measures each projection. The results go by its weights' recipe. */
export async function measureProjections(
  program: Program,
  sequences: number[][],
  isExact: TokenTest | undefined,
  control: Control,
): Promise<Record<string, Measurements>> {
  const sharesOf = (sequence: number[]): number[] =>
    sequence.map((_, at) => (isExact?.(sequence, at) ? EXACT_SHARE : 1));
  const weights = new Map<string, Matrix>();
  const pending: Value[] = [];
  // Several steps may make one projection, as each slice of the vocabulary does with what precedes the head.
  const firstSteps = new Map<string, Step>();
  let running: Step;

  const observe: Linear = (graph, x, source) => {
    const y = unquantisedLinear(graph, x, source);
    if ("each" in source || source.exact) return y;
    const { recipe } = source.weight;
    if ((firstSteps.get(recipe) ?? running) !== running) return y;
    firstSteps.set(recipe, running);
    weights.set(recipe, source.weight);
    const shares = tokenShares(graph, sharesOf);
    const sum = (values: Value) => graph.op("MatMul", [shares, values]);
    const along = (op: string, values: Value, axis: number) => graph.op(op, [values, graph.constant("int64", [axis])]);
    const squares = along("ReduceSumSquare", graph.matrix(source.weight), 0);
    pending.push(sum(x), sum(graph.multiply(x, x)), graph.multiply(along("ReduceSum", shares, 1), squares), sum(y));
    return y;
  };
  const collecting =
    (step: Step): Step =>
    (graph, { sums, ...before }) => {
      running = step;
      const after = step(graph, before);
      const parts = [...(sums ? [sums] : []), ...pending.splice(0)];
      return parts.length === 0 ? after : { ...after, sums: graph.op("Concat", parts, { axis: 1 }) };
    };
  const steps: Step[] = [...program.steps.map(collecting), (_, { sums }) => ({ output: sums! })];

  // As an int8 graph, it has the same rotations folded into its weights as the one that will use the measurements.
  const rows = await runReference({ ...program, steps, quantisedLinear: observe }, sequences, control, "int8");
  const tokens = sequences.flatMap(sharesOf).reduce((sum, share) => sum + share);
  const means = rows[0]!.map((_, at) => rows.reduce((sum, row) => sum + row[at]!, 0) / tokens);
  return unpack(means, weights.values());
}

/** [sequences, tokens]: each token's share in its own sequence's row, and 0 in the others. */
function tokenShares(graph: Graph, sharesOf: (sequence: number[]) => number[]): Value {
  return graph.feed("token shares", "float32", 2, ({ sequences, tokens }) => {
    const data = new Float32Array(sequences.length * tokens);
    let start = 0;
    sequences.forEach((sequence, row) => {
      data.set(sharesOf(sequence), row * tokens + start);
      start += sequence.length;
    });
    return { data, dims: [sequences.length, tokens] };
  });
}

function unpack(means: Float32Array, weights: Iterable<Matrix>): Record<string, Measurements> {
  let end = 0;
  function next(length: number): Float32Array {
    end += length;
    return means.slice(end - length, end);
  }
  const measurements: Record<string, Measurements> = {};
  for (const { recipe, rows, columns } of weights) {
    const mean = next(columns);
    const variance = next(columns).map((square, channel) => Math.max(0, square - mean[channel]! ** 2));
    measurements[recipe] = { mean, variance, weightSquares: next(columns), outputMean: next(rows) };
  }
  return measurements;
}
