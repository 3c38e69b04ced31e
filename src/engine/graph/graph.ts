import { toHalf } from "../../formats/weights/floats.js";
import type { Device, Precision } from "../../record/engine.js";
import type { Batch } from "../runtime/batch.js";
import type { Linear } from "./layers/linear.js";
import type { Matrix, Tensors } from "./matrix.js";

export type FloatType = "float32" | "float16" | "bfloat16";
type ElementType = FloatType | "int8" | "uint8" | "int32" | "int64";

export interface Target {
  device: Device;
  precision: Precision;
}

export interface Value {
  name: string;
  type: ElementType;
}

export interface TensorLayout {
  type: ElementType;
  dims: number[];
}

/** Whole numbers become integer attributes, so a real-valued one is written `{ float }`. */
export type NodeAttributes = Record<string, number | number[] | string | { float: number } | undefined>;

export interface Node {
  /** `ms.` marks an operator of onnxruntime's own. */
  op: string;
  inputs: string[];
  outputs: Value[];
  attributes: NodeAttributes;
}

export interface TensorData {
  data: Float32Array | Int32Array;
  dims: readonly number[];
}

/** An input that is computed from each batch. */
interface Feed extends Value {
  rank: number;
  needs: string[];
  make(batch: Batch, tensors: Tensors): TensorData;
}

/** Weights that are converted together and kept in one file. */
export interface Conversion {
  recipe: string;
  needs: string[];
  parts: (Value & TensorLayout)[];
  convert(tensors: Tensors): ArrayBufferView[];
}

/** Collects an ONNX graph. Asking twice for the same thing gives the same value, so layers need not share by hand. */
export class Graph {
  readonly nodes: Node[] = [];
  readonly feeds: Feed[] = [];
  readonly constants: (Value & TensorLayout & { data: ArrayBufferView })[] = [];
  readonly conversions: Conversion[] = [];
  /** The KV cache. By the name of a feed: the value that replaces it in later batches, if those have a `past`. */
  readonly kvCache = new Map<string, Value & { rank: number; mostValues: number }>();
  /** How many times as many tokens a batch needs, for each expert to get as many as a dense MLP would. */
  sparsity = 1;
  /** The weights of the experts that a token does not go to. */
  idleWeights = 0;
  /** The type of activations. */
  readonly float: FloatType;
  /** Whether products are made in 8-bit integers. */
  readonly quantised: boolean;
  readonly #known = new Map<string, Value[]>();
  #names = 0;

  constructor(
    readonly target: Target,
    /** Whether sequences may start with tokens that only one of them computes. */
    readonly sharesPrefix = false,
    readonly quantisedLinear?: Linear,
  ) {
    const { precision } = target;
    this.quantised = precision === "int8" || precision === "mixed";
    this.float = precision === "int8" || precision === "mixed" ? "float32" : precision;
  }

  /**
   * A CPU computes a common prefix once and caches its keys and values. Those cannot stay on a GPU from one batch
   * to the next, and copying them costs more than computing the prefix once in each of its large batches.
   */
  get cachesKv(): boolean {
    return this.sharesPrefix && this.target.device === "cpu";
  }

  /** A node with one output, of its first input's type unless `type` says otherwise. */
  op(op: string, inputs: (Value | undefined)[], attributes: NodeAttributes = {}, type = inputs[0]!.type): Value {
    return this.outputs(1, op, inputs, attributes, type)[0]!;
  }

  outputs(
    count: number,
    op: string,
    inputs: (Value | undefined)[],
    attributes: NodeAttributes,
    type: ElementType | ElementType[] = inputs[0]!.type,
  ): Value[] {
    const names = inputs.map((input) => input?.name ?? "");
    while (names.at(-1) === "") names.pop();
    return this.#shared(["node", op, names, attributes, count], () => {
      const outputs = Array.from({ length: count }, (_, at) => this.#value(Array.isArray(type) ? type[at]! : type));
      this.nodes.push({ op, inputs: names, outputs, attributes });
      return outputs;
    });
  }

  /** A small constant, a vector unless `dims` says otherwise. */
  constant(type: ElementType, values: number[], dims = [values.length]): Value {
    return this.#shared(["constant", type, values.map(String), dims], () => {
      const value = this.#value(type);
      this.constants.push({ ...value, dims, data: encode(type, values) });
      return [value];
    })[0]!;
  }

  scalar(value: number, type: ElementType = this.float): Value {
    return this.constant(type, [value], []);
  }

  /** An input that `make` computes for each batch. Equal keys must mean equal values. */
  feed(key: string, type: "float32" | "int32", rank: number, make: Feed["make"], needs: string[] = []): Value {
    return this.#shared(["feed", key], () => {
      const value = this.#value(type);
      this.feeds.push({ ...value, rank, needs, make });
      return [value];
    })[0]!;
  }

  converted(
    source: Pick<Matrix, "recipe" | "needs">,
    layouts: TensorLayout[],
    convert: Conversion["convert"],
  ): Value[] {
    const recipe = JSON.stringify([source.recipe, layouts]);
    return this.#shared(["converted", recipe], () => {
      const parts = layouts.map((layout) => ({ ...this.#value(layout.type), ...layout }));
      this.conversions.push({ recipe, needs: source.needs, parts, convert });
      return parts;
    });
  }

  matrix(source: Matrix, type = this.float, dims = [source.rows, source.columns]): Value {
    return this.converted(source, [{ type, dims }], (tensors) => [encodeFloats(type, source.read(tensors))])[0]!;
  }

  vector(source: Matrix, type = this.float): Value {
    return this.matrix(source, type, [source.columns]);
  }

  add(a: Value, b: Value): Value {
    return this.op("Add", [a, b]);
  }

  multiply(a: Value, b: Value): Value {
    return this.op("Mul", [a, b]);
  }

  times(x: Value, factor: number): Value {
    return factor === 1 ? x : this.multiply(x, this.scalar(factor, x.type));
  }

  /** `length` columns of `x`, from `first` on. */
  columns(x: Value, first: number, length: number): Value {
    return this.op("Slice", [x, ...[first, first + length, 1].map((value) => this.constant("int64", [value]))]);
  }

  /** Rows of `x` by index. */
  gather(x: Value, indices: Value): Value {
    return this.op("Gather", [x, indices]);
  }

  /**
   * On a CPU the shape comes with each batch, so that onnxruntime knows the rank of hardly any value. For each one
   * whose rank it knows, it searches all earlier values for a buffer to reuse, which makes loading quadratic.
   */
  reshape(x: Value, ...dims: number[]): Value {
    if (this.target.device === "cuda") return this.op("Reshape", [x, this.constant("int64", dims)]);
    const shape = this.feed(`shape ${dims}`, "int32", 1, () => ({ data: Int32Array.from(dims), dims: [dims.length] }));
    return this.op("Reshape", [x, this.cast(shape, "int64")]);
  }

  cast(x: Value, type: ElementType): Value {
    return x.type === type ? x : this.op("Cast", [x], { to: ONNX_TYPES[type] }, type);
  }

  #value(type: ElementType): Value {
    return { name: `v${this.#names++}`, type };
  }

  #shared(description: unknown[], create: () => Value[]): Value[] {
    const key = JSON.stringify(description);
    const values = this.#known.get(key) ?? create();
    this.#known.set(key, values);
    return values;
  }
}

export const ONNX_TYPES = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, float16: 10, bfloat16: 16 };
const TYPE_BYTES = { float32: 4, uint8: 1, int8: 1, int32: 4, int64: 8, float16: 2, bfloat16: 2 };

export function tensorBytes({ type, dims }: TensorLayout): number {
  return dims.reduce((product, length) => product * length, TYPE_BYTES[type]);
}

function encodeFloats(type: FloatType, values: Float32Array): ArrayBufferView {
  return type === "float32" ? values : toHalf(values, type);
}

function encode(type: ElementType, values: number[]): ArrayBufferView {
  if (type === "int64") return BigInt64Array.from(values, BigInt);
  if (type === "int32") return Int32Array.from(values);
  if (type === "int8" || type === "uint8") return Uint8Array.from(values);
  return encodeFloats(type, Float32Array.from(values));
}
