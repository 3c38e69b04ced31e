/** A checkpoint's tensor, however it is stored. */
export interface Tensor {
  shape: number[];
  /** Its values in a new row-major array: all of them, or those at the given indices of its first dimension. */
  read(rows?: ArrayLike<number>): Float32Array;
}

/** A tensor that a checkpoint keeps inside a larger one, as it may keep one expert among all of a block's. */
export interface TensorPart {
  /** The name of the whole. */
  name: string;
  take(whole: Tensor): Tensor;
}

/** Where a checkpoint may keep a tensor: under a name of its own, or as a part of another. */
export type Alias = string | TensorPart;

export const nameOf = (alias: Alias) => (typeof alias === "string" ? alias : alias.name);

export const withPrefix = (prefix: string, alias: Alias): Alias =>
  typeof alias === "string" ? prefix + alias : { ...alias, name: prefix + alias.name };
