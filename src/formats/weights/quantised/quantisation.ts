import { LingrankError } from "../../../errors.js";
import { asTensor, isFloat, type StoredArray } from "../stored-tensor.js";
import type { Tensor } from "../tensor.js";

/** A way to store a tensor as several arrays. */
export interface Quantisation {
  /** The arrays that may stand beside a module's `weight`, or in its place. */
  parts: string[];
  /** The tensor, in the shape that it had before it was quantised. */
  open(parts: TensorParts): Tensor;
}

export const UNQUANTISED: Quantisation = {
  parts: [],
  open(parts) {
    throw parts.fault(`is stored as ${parts.need("weight").type}, but the configuration names no quantisation`);
  },
};

/** The one scale of a table that is cut into `shard_0`, `shard_1` and so on, as Qwen 4's n-gram embeddings are. */
export const TABLE_SCALE = "scale of the table";

/** Stacked experts have no module of their own: the `weight_scale` of `down_proj` is `down_proj_scale`. */
function partName(name: string, part: string): string {
  if (part === TABLE_SCALE) return name.replace(/(?<=\.)shard_\d+\.weight$|$/, "weight_scale");
  if (part.startsWith("weight")) return name + part.slice("weight".length);
  return name.replace(/(?<=\.)weight$|(?<=_)blocks$|$/, part);
}

/** Every name that a piece of this tensor may be stored under. */
export const partNames = (name: string, { parts }: Quantisation) => [
  name,
  ...parts.map((part) => partName(name, part)),
];

export const FLOATS = ["float32", "float16", "bfloat16"];
export const ANY_MATRIX = [undefined, undefined];

/** The arrays of one tensor. */
export class TensorParts {
  constructor(
    private readonly model: string,
    readonly name: string,
    private readonly arrays: (name: string) => StoredArray | undefined,
  ) {}

  /** Any module may have been left as it was. */
  open(quantisation: Quantisation): Tensor {
    const weight = this.find("weight");
    const isPlain = weight && isFloat(weight) && !quantisation.parts.some((part) => this.find(part));
    return isPlain ? asTensor(weight) : quantisation.open(this);
  }

  /** Fails if the part has another type or shape than these. A length of `undefined` may be any. */
  find(part: string, types?: string[], shape?: (number | undefined)[]): StoredArray | undefined {
    const array = this.arrays(partName(this.name, part));
    if (!array) return undefined;
    if (types && !types.includes(array.type)) throw this.fault(`is ${array.type}, not ${types.join(" or ")}`, part);
    const wanted = shape?.map((length, axis) => length ?? array.shape[axis] ?? "any") ?? array.shape;
    if (String(wanted) === String(array.shape)) return array;
    throw this.fault(`has the shape [${array.shape}], not [${wanted}]`, part);
  }

  need(...[part, ...checks]: Parameters<TensorParts["find"]>): StoredArray {
    const array = this.find(part, ...checks);
    if (array) return array;
    throw this.fault(`cannot be read without ${partName(this.name, part)}, which is missing`);
  }

  fault(cause: string, part = "weight"): LingrankError {
    return new LingrankError("bad-input", `In ${this.model}, ${partName(this.name, part)} ${cause}.`);
  }
}
