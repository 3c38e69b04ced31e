import { chrfConsensus } from "./consensus.js";
import type { Field } from "./field.js";

export const EMBEDDING_GAP = 0.2;

/** What a language is ranked by where only an embedding pair qualifies. */
export function embeddingSignals(
  field: Field,
  metrics: ReadonlyMap<string, Float64Array>,
): ReadonlyMap<string, Float64Array> {
  return field.translations ? new Map([...metrics, ["consensus", chrfConsensus(field)]]) : metrics;
}
