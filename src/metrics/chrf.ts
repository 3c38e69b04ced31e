import { setImmediate as nextTurn } from "node:timers/promises";
import { chrfAgainstOthers } from "../stats/chrf.js";
import type { Metric } from "./metric.js";

const PAIRS_PER_TURN = 1000;

/** sacrebleu's sentence-level chrF2 with its defaults, from 0 to 100. It takes less time than a look in the cache. */
export const chrfMetric: Metric = {
  plan: async () => ({ label: "chrF2", downloadBytes: 0, memoryBytes: null, seconds: null, apiTexts: null }),
  async score(pairs, { signal }) {
    const values = new Float64Array(pairs.length);
    for (const [at, { translation, reference }] of pairs.entries()) {
      if (at % PAIRS_PER_TURN === 0) await nextTurn(undefined, { signal });
      values[at] = 100 * chrfAgainstOthers([translation, reference!])[0]!;
    }
    return { values, signature: { model: "chrF2" }, truncated: 0 };
  },
};
