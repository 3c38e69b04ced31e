import type { Graph, Value } from "../graph.js";
import type { Matrix } from "../matrix.js";

const LARGEST = 127;
const ZERO_POINT = 128;

/** `x` times the transpose of `weight`, with one scale per token and one per output. */
export function int8Product(graph: Graph, x: Value, weight: Matrix): Value {
  const { rows, columns } = weight;
  const [weightScales, integers] = graph.converted(
    weight,
    [
      { type: "float32", dims: [rows] },
      { type: "int8", dims: [columns, rows] },
    ],
    (tensors) => quantiseWeights(weight.read(tensors), rows, columns),
  );
  const zero = graph.scalar(ZERO_POINT, "uint8");

  function product({ bytes, scales }: ReturnType<typeof quantiseTokens>): Value {
    const inputs = [bytes, integers, graph.reshape(scales, -1, 1), weightScales, zero];
    return graph.op("ms.MatMulIntegerToFloat", inputs, {}, "float32");
  }

  const rounded = quantiseTokens(graph, x);
  if (graph.target.precision === "int8") return product(rounded);
  // A second product of what rounding left over makes the activations all but exact, with the same weights.
  const kept = graph.op("DequantizeLinear", [rounded.bytes, rounded.scales, rounded.zeros], { axis: 0 }, "float32");
  return graph.add(product(rounded), product(quantiseTokens(graph, graph.op("Sub", [x, kept]))));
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
        integers[column * rows + row] = Math.floor(values[row * columns + column]! * inverses[row]! + 0.5);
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
