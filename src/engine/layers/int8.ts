import type { Graph, Layout, Value } from "../graph.js";
import type { Matrix } from "../matrix.js";

const LARGEST = 127;
const ZERO_POINT = 128;

type Tokens = ReturnType<typeof quantiseTokens>;

/**
 * `x` times the transpose of `weight`, with one scale per token and one per output.
 * What rounding left over can be rounded and multiplied too. `mixed` does so for the activations, which needs no more
 * weights. `exact` does so for both sides: for every token, or for those at the given indices.
 */
export function int8Product(graph: Graph, x: Value, weight: Matrix, exact?: true | Value): Value {
  const { rows, columns } = weight;
  const layouts: Layout[] = [
    { type: "float32", dims: [rows] },
    { type: "int8", dims: [columns, rows] },
  ];
  const weights = graph.converted(weight, exact ? [...layouts, ...layouts] : layouts, (tensors) => {
    const values = weight.read(tensors);
    const first = quantiseWeights(values, rows, columns);
    return exact ? [...first, ...quantiseWeights(values, rows, columns)] : first;
  });

  function product({ bytes, scales }: Tokens, [weightScales, integers] = weights): Value {
    const inputs = [bytes, integers, graph.reshape(scales, -1, 1), weightScales, graph.scalar(ZERO_POINT, "uint8")];
    return graph.op("ms.MatMulIntegerToFloat", inputs, {}, "float32");
  }

  function correction(tokens: Value): Value {
    const rounded = quantiseTokens(graph, tokens);
    const kept = graph.op("DequantizeLinear", [rounded.bytes, rounded.scales, rounded.zeros], { axis: 0 }, "float32");
    const ofActivations = product(quantiseTokens(graph, graph.op("Sub", [tokens, kept])));
    return exact ? graph.add(ofActivations, product(rounded, weights.slice(2))) : ofActivations;
  }

  const rough = product(quantiseTokens(graph, x));
  if (exact === true || graph.target.precision === "mixed") return graph.add(rough, correction(x));
  if (!exact) return rough;
  const places = graph.reshape(graph.cast(exact, "int64"), -1, 1);
  return graph.op("ScatterND", [rough, places, correction(graph.gather(x, exact))], { reduction: "add" });
}

function quantiseTokens(graph: Graph, x: Value) {
  const reduce = (op: string) => graph.op(op, [x, graph.constant("int64", [1])], { keepdims: 0 });
  const largest = graph.op("Max", [reduce("ReduceMax"), graph.op("Neg", [reduce("ReduceMin")]), graph.scalar(1e-30)]);
  const scales = graph.multiply(largest, graph.scalar(1 / LARGEST));
  const zeros = graph.op("Expand", [graph.scalar(ZERO_POINT, "uint8"), graph.op("Shape", [scales], {}, "int64")]);
  return { bytes: graph.op("QuantizeLinear", [x, scales, zeros], { axis: 0 }, "uint8"), scales, zeros };
}

/** Rows that are transposed together, so that writes fill whole cache lines. */
const TILE = 32;

/** Leaves in `values` what rounding left over. */
function quantiseWeights(values: Float32Array, rows: number, columns: number): [Float32Array, Int8Array] {
  const scales = Float32Array.from({ length: rows }, (_, row) =>
    scaleOf(values.subarray(row * columns, (row + 1) * columns)),
  );
  const inverses = scales.map((scale) => 1 / scale);
  const integers = new Int8Array(values.length);
  for (let first = 0; first < rows; first += TILE) {
    const end = Math.min(first + TILE, rows);
    for (let column = 0; column < columns; column++) {
      for (let row = first; row < end; row++) {
        const at = row * columns + column;
        const integer = Math.floor(values[at]! * inverses[row]! + 0.5);
        integers[column * rows + row] = integer;
        values[at]! -= integer * scales[row]!;
      }
    }
  }
  return [scales, integers];
}

/**
 * Without VNNI, x64 adds the products of two neighbouring inputs in 16 bits. Keeping the sum of each two weights
 * in range means that this cannot saturate, costs half a bit, and gives the same numbers on every processor.
 */
function scaleOf(weights: Float32Array): number {
  let largest = 1e-30;
  for (let i = 0; i < weights.length; i += 2) {
    const a = weights[i]!;
    const b = weights[i + 1] ?? 0;
    const reach = Math.max(Math.abs(a), Math.abs(b), Math.abs(a + b));
    if (!(reach <= largest)) largest = reach;
  }
  return largest / LARGEST;
}
