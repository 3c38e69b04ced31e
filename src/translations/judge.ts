import { setImmediate as nextTurn } from "node:timers/promises";
import type { Control } from "../control.js";
import type { Field } from "./field.js";
import { clearance, FEWEST_SEGMENTS, type Judgement, judgePair } from "./gate.js";
import type { GatePair } from "./pairs.js";
import type { Scorer } from "./scorer.js";

/**
 * Judges every pair in every language. Rounding noise can only lower agreement, so a language that misses
 * its minimum by less than the precision could explain is scored again at a higher one.
 */
export async function judgeLanguages(
  fields: readonly Field[],
  pairs: readonly GatePair[],
  scorer: Scorer,
  control: Control,
): Promise<Map<Field, Judgement[]>> {
  const judged = new Map<Field, Judgement[]>();
  const judge = async (due: readonly Field[]) => {
    for (const field of due) {
      await nextTurn(undefined, { signal: control.signal });
      judged.set(
        field,
        pairs.map((pair) => judgePair(field, pair)),
      );
    }
  };
  await judge(fields);

  const doubtful = new Map<string, Set<Field>>();
  for (const [field, judgements] of judged) {
    for (const { pair } of judgements.filter((judgement) => missesNarrowly(field, judgement, scorer))) {
      for (const { id } of pair.metrics) doubtful.set(id, (doubtful.get(id) ?? new Set()).add(field));
    }
  }
  if (doubtful.size === 0) return judged;

  const again = fields.filter((field) => [...doubtful.values()].some((due) => due.has(field)));
  const message = `Scoring ${again.map(({ id }) => id).join(", ")} again at a higher precision, to settle a narrow miss.`;
  control.onProgress?.({ type: "notice", message });
  for (const [metric, due] of doubtful) await scorer.refine(metric, [...due]);
  await judge(again);
  for (const field of again) {
    for (const { pair, result } of judged.get(field)!)
      result.rescored = pair.metrics.some(({ id }) => scorer.wasRefined(id, field));
  }
  return judged;
}

function missesNarrowly(field: Field, { pair, result }: Judgement, scorer: Scorer): boolean {
  const loss = pair.metrics.reduce((sum, { id }) => sum + scorer.agreementLoss(id, field), 0);
  return result.segments >= FEWEST_SEGMENTS && clearance(result) < 0 && clearance(result) + loss >= 0;
}
