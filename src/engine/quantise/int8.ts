import type { Graph, TensorLayout, Value } from "../graph/graph.js";
import { byExpert, type Dispatch } from "../graph/layers/routing.js";
import type { Matrix } from "../graph/matrix.js";

const LARGEST = 127;
const ZERO_POINT = 128;

type Tokens = ReturnType<typeof quantiseTokens>;

interface ProductOptions {
  exact?: true | Value | undefined;
  dispatch?: Dispatch | undefined;
}

/**
 * `x` times the transpose of a weight, or of each expert's, with one scale per token and one per output.
 * What rounding left over can be rounded and multiplied too. `mixed` does so for the activations, which needs no more
 * weights. `exact` does so for both sides: for every token, or for those at the given indices.
 */
export function int8Product(
  graph: Graph,
  x: Value,
  weights: Matrix[],
  { exact, dispatch }: ProductOptions = {},
): Value {
  const { rows, columns } = weights[0]!;
  const layouts: TensorLayout[] = [
    { type: "float32", dims: [rows] },
    { type: "int8", dims: [columns, rows] },
  ];
  const converted = weights.map((weight) =>
    graph.converted(weight, exact ? [...layouts, ...layouts] : layouts, (tensors) => {
      const values = weight.read(tensors);
      const first = quantiseWeights(values, rows, columns);
      return exact ? [...first, ...quantiseWeights(values, rows, columns)] : first;
    }),
  );

  function product(tokens: Tokens, rounding = 0): Value {
    const inputs = [tokens.bytes, graph.reshape(tokens.scales, -1, 1)];
    return byExpert(graph, inputs, dispatch, ([bytes, scales], expert) => {
      const [weightScales, integers] = converted[expert]!.slice(rounding * layouts.length);
      const operands = [bytes, integers, scales, weightScales, graph.scalar(ZERO_POINT, "uint8")];
      return graph.op("ms.MatMulIntegerToFloat", operands, {}, "float32");
    });
  }

  function correction(tokens: Value): Value {
    const rounded = quantiseTokens(graph, tokens);
    const kept = graph.op("DequantizeLinear", [rounded.bytes, rounded.scales, rounded.zeros], { axis: 0 }, "float32");
    const ofActivations = product(quantiseTokens(graph, graph.op("Sub", [tokens, kept])));
    return exact ? graph.add(ofActivations, product(rounded, 1)) : ofActivations;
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
const TILE = 64;

/** Leaves in `values` what rounding left over. */
function quantiseWeights(values: Float32Array, rows: number, columns: number): [Float32Array, Int8Array] {
  const scales = new Float32Array(rows);
  const integers = new Int8Array(values.length);
  const tile = new Int8Array(columns * TILE);
  for (let first = 0; first < rows; first += TILE) {
    const count = Math.min(TILE, rows - first);
    for (let row = first; row < first + count; row++) {
      const weights = values.subarray(row * columns, (row + 1) * columns);
      scales[row] = scaleOf(weights);
      roundRow(weights, scales[row]!, tile.subarray(row - first));
    }
    for (let column = 0; column < columns; column++) {
      integers.set(tile.subarray(column * TILE, column * TILE + count), column * rows + first);
    }
  }
  return [scales, integers];
}

function roundRow(weights: Float32Array, scale: number, tile: Int8Array): void {
  const inverse = 1 / scale;
  for (let i = 0; i < weights.length; i++) {
    // Truncating a positive number is much faster than Math.round.
    const integer = ((weights[i]! * inverse + 128.5) | 0) - 128;
    tile[i * TILE] = integer;
    weights[i]! -= integer * scale;
  }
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
    // Math.max is slow, and few pairs need it.
    if (Math.abs(a) + Math.abs(b) <= largest) continue;
    largest = Math.max(largest, Math.abs(a), Math.abs(b), Math.abs(a + b));
  }
  return largest / LARGEST;
}
