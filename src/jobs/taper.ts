/** About 60 tokens. A CPU runs such a batch within 6% of its best rate, and a smaller one much slower. */
const SMALLEST_BYTES = 256;

/** How many of the bytes of text that are left the next unit may take, so that all the seats end together. */
export function taperedBytes(bytesLeft: number, seats: number): number {
  return seats > 1 ? Math.max(SMALLEST_BYTES, bytesLeft / (2 * seats)) : Number.POSITIVE_INFINITY;
}
