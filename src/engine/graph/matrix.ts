import { transposeValues } from "../../formats/weights/transpose.js";

/** The values of a checkpoint, by the names that an architecture uses. */
export interface Tensors {
  shape(name: string): number[];
  /** Fails unless the tensor has this shape. `rows` picks rows of a table. */
  read(name: string, shape: number[], rows?: ArrayLike<number>): Float32Array;
}

/**
 * A row-major matrix that has not been read yet, so a graph can be planned before anything is downloaded.
 * A vector is a matrix of one row.
 */
export interface Matrix {
  /** Says how the values are made. Converted weights are filed under it. */
  recipe: string;
  rows: number;
  columns: number;
  /** The checkpoint's tensors that `read` needs. */
  needs: string[];
  /** Returns a new array, which the caller may change. */
  read(tensors: Tensors): Float32Array;
}

export function matrix(name: string, rows: number, columns: number): Matrix {
  return { recipe: name, rows, columns, needs: [name], read: (tensors) => tensors.read(name, [rows, columns]) };
}

export function vector(name: string, length: number): Matrix {
  return { ...matrix(name, 1, length), read: (tensors) => tensors.read(name, [length]) };
}

export function filled(value: number, length: number): Matrix {
  return {
    recipe: `${length}x${value}`,
    rows: 1,
    columns: length,
    needs: [],
    read: () => new Float32Array(length).fill(value),
  };
}

/** A matrix computed from others, shaped like the first unless `shape` says otherwise. */
export function derive(
  step: string,
  parts: Matrix[],
  compute: (...values: Float32Array[]) => Float32Array,
  shape: Partial<Pick<Matrix, "rows" | "columns">> = {},
): Matrix {
  return {
    recipe: `${step}(${parts.map((part) => part.recipe)})`,
    rows: shape.rows ?? parts[0]!.rows,
    columns: shape.columns ?? parts[0]!.columns,
    needs: parts.flatMap((part) => part.needs),
    read: (tensors) => compute(...parts.map((part) => part.read(tensors))),
  };
}

function concatenate(...parts: Float32Array[]): Float32Array {
  const whole = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function stackRows(parts: Matrix[]): Matrix {
  return derive("stack", parts, concatenate, { rows: parts.reduce((rows, part) => rows + part.rows, 0) });
}

export function joinVectors(parts: Matrix[]): Matrix {
  return derive("join", parts, concatenate, { columns: parts.reduce((columns, part) => columns + part.columns, 0) });
}

/** Multiplies each row by `factors`, in place. */
export function multiplyRows(values: Float32Array, factors: Float32Array): Float32Array {
  const columns = factors.length;
  for (let row = 0; row < values.length; row += columns) {
    for (let column = 0; column < columns; column++) values[row + column]! *= factors[column]!;
  }
  return values;
}

export function scaleColumns(weight: Matrix, factors: Matrix): Matrix {
  return derive("scale", [weight, factors], multiplyRows);
}

export function transpose(source: Matrix): Matrix {
  const { rows, columns } = source;
  return derive("transpose", [source], (values) => transposeValues(values, columns), {
    rows: columns,
    columns: rows,
  });
}
