import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

/** Of every sample and order that a result depends on. */
export const SEED = 1;

/** A shuffled copy. The order depends on the seed and the number of items alone. */
export function shuffled<Item>(items: Iterable<Item>, seed: number): Item[] {
  const generator = mersenne(seed);
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = uniformInt(generator, 0, last);
    [result[last], result[other]] = [result[other]!, result[last]!];
  }
  return result;
}
