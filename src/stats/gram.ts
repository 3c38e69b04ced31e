type Vector = Float32Array | Float64Array;

/** A square matrix of dot products, row by row. */
export interface Gram {
  size: number;
  values: Vector;
}

/** The products among `rows` alone. */
export function subGram({ size, values }: Gram, rows: readonly number[]): Gram {
  if (rows.length === size) return { size, values };
  const picked = new Float64Array(rows.length ** 2);
  let at = 0;
  for (const i of rows) for (const j of rows) picked[at++] = values[i * size + j]!;
  return { size: rows.length, values: picked };
}

/** The products that the vectors would have after the mean of each side was taken from them. */
export function centred({ size, values }: Gram): Float64Array {
  const rowMeans = new Float64Array(size);
  const columnMeans = new Float64Array(size);
  let overall = 0;
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) {
      const share = values[i * size + j]! / size;
      rowMeans[i]! += share;
      columnMeans[j]! += share;
    }
    overall += rowMeans[i]! / size;
  }
  const result = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    const shift = overall - rowMeans[i]!;
    for (let j = 0; j < size; j++) result[i * size + j] = values[i * size + j]! - columnMeans[j]! + shift;
  }
  return result;
}

/** The dot product of `length` values of `a` and of `b`, from the given offsets. */
export function dot(a: Vector, b: Vector, length = a.length, atA = 0, atB = atA): number {
  // Two sums let the processor overlap the additions.
  let even = length % 2 === 1 ? a[atA + length - 1]! * b[atB + length - 1]! : 0;
  let odd = 0;
  for (let i = 0; i + 1 < length; i += 2) {
    even += a[atA + i]! * b[atB + i]!;
    odd += a[atA + i + 1]! * b[atB + i + 1]!;
  }
  return even + odd;
}
