import type { Control } from "../../control.js";
import { mapTokens } from "../batch.js";
import type { Graph, Value } from "../graph.js";
import { type Linear, unquantisedLinear } from "../layers/linear.js";
import type { Matrix } from "../matrix.js";
import type { Program, Step } from "../program.js";
import { runReference } from "../reference.js";

/** Of one projection. All but `outputMean` have one value for each input channel. */
export interface Measurements {
  mean: Float32Array;
  variance: Float32Array;
  weightSquares: Float32Array;
  outputMean: Float32Array;
}

/** Runs the sequences in float32 and measures each projection, by its weights' recipe, over all but some tokens. */
export async function measureProjections(
  program: Program,
  sequences: number[][],
  skipped: readonly number[],
  control: Control,
): Promise<Record<string, Measurements>> {
  const weights = new Map<string, Matrix>();
  const pending: Value[] = [];

  const observe: Linear = (graph, x, source) => {
    const y = unquantisedLinear(graph, x, source);
    if (source.exact) return y;
    weights.set(source.weight.recipe, source.weight);
    const counted = countedTokens(graph, skipped);
    const sum = (values: Value) => graph.op("MatMul", [counted, values]);
    const along = (op: string, values: Value, axis: number) => graph.op(op, [values, graph.constant("int64", [axis])]);
    const squares = along("ReduceSumSquare", graph.matrix(source.weight), 0);
    pending.push(sum(x), sum(graph.multiply(x, x)), graph.multiply(along("ReduceSum", counted, 1), squares), sum(y));
    return y;
  };
  const collecting =
    (step: Step): Step =>
    (graph, { sums, ...before }) => {
      const after = step(graph, before);
      const parts = [...(sums ? [sums] : []), ...pending.splice(0)];
      return parts.length === 0 ? after : { ...after, sums: graph.op("Concat", parts, { axis: 1 }) };
    };
  const steps: Step[] = [...program.steps.map(collecting), (_, { sums }) => ({ output: sums! })];

  // As an int8 graph, it has the same rotations folded into its weights as the one that will use the measurements.
  const rows = await runReference({ ...program, steps, quantisedLinear: observe }, sequences, control, "int8");
  const tokens = sequences.flat().filter((token) => !skipped.includes(token)).length;
  const means = rows[0]!.map((_, at) => rows.reduce((sum, row) => sum + row[at]!, 0) / tokens);
  return unpack(means, weights.values());
}

/** [sequences, tokens]: 1 where a token belongs to the sequence and counts. */
function countedTokens(graph: Graph, skipped: readonly number[]): Value {
  return graph.feed("counted tokens", "float32", 2, (batch) => {
    const data = new Float32Array(batch.sequences.length * batch.tokens);
    const rows = mapTokens(batch, (sequence, position, row) => (skipped.includes(sequence[position]!) ? -1 : row));
    for (const [token, row] of rows.entries()) if (row >= 0) data[row * batch.tokens + token] = 1;
    return { data, dims: [batch.sequences.length, batch.tokens] };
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
