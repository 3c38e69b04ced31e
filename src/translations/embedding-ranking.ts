import { chrfConsensus, completeness } from "./consensus.js";
import type { Field } from "./field.js";

// docs/translations-method.md has the study behind this file, and bench/embedding-study.js repeats it.

/** People often reverse smaller differences, however significant. In standard deviations. */
export const EMBEDDING_GAP = 0.4;

type Signals = ReadonlyMap<string, Float64Array>;

/** What a language is ranked by where only an embedding pair qualifies. */
export function embeddingSignals(field: Field, metrics: Signals): Signals {
  const signals = new Map(metrics);
  // MiniLM serves the gate, but every mix of signals followed people less closely with it.
  if (signals.has("labse")) signals.delete("minilm");
  if (field.translations === null) return signals;
  return signals.set("consensus", chrfConsensus(field)).set("completeness", completeness(field));
}
