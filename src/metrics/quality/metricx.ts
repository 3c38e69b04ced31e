import { firstLogitSteps, t5Schema } from "../../engine/architectures/t5.js";
import { openCheckpoint } from "../../engine/model/checkpoint.js";
import { readConfig } from "../../engine/model/config.js";
import { loadTokenizer, tokenizerFile } from "../../engine/model/tokenizer.js";
import { LingrankError } from "../../errors.js";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import type { TextPair } from "../metric.js";
import { type PairEncoder, type QualityFamily, tokenizerHolder } from "./family.js";

/** mT5's `<extra_id_10>`, whose logit MetricX was trained to make the error. */
const SCORE_TOKEN = 250_089;
/** The original keeps 1,536 ids and then drops the last, which is always the end mark. */
const MAX_TOKENS = 1535;
/** Every size uses this one. A folder may hold a copy, for use offline. */
const TOKENIZER = "google/mt5-xl";

const configSchema = t5Schema.extend({
  vocab_size: t5Schema.shape.vocab_size.gt(SCORE_TOKEN, "MetricX has mT5's vocabulary, of 250,112 rows"),
});

const promptOf = ({ source, translation }: TextPair) => `source: ${source} candidate: ${translation}`;

export const metricX = metricXReading("metricx", promptOf);

export const metricXWithReference: QualityFamily = {
  ...metricXReading("metricx-ref", (pair) => `${promptOf(pair)} reference: ${pair.reference}`),
  needsReference: true,
};

/** One hybrid checkpoint serves with a reference and without. */
function metricXReading(mode: string, prompt: (pair: TextPair) => string): QualityFamily {
  return {
    higherIsBetter: false,
    range: [0, 25],
    licence: "MetricX is licensed under Apache 2.0.",

    async open(pinned, control) {
      const { repository } = pinned;
      const { name } = repository.source;
      // Nothing in its files tells it from MetricX-24, and it would give plausible scores that mean little.
      if (/metricx-23[^/\\]*$/i.test(name)) {
        throw new LingrankError("unsupported-model", `${name} takes another input format. Use a MetricX-24 model.`);
      }
      const config = await readConfig(repository, "config.json", configSchema, control);
      const checkpoint = openCheckpoint(repository, (name) => [name]);
      const { lender, source } = await tokenizerHolder(pinned, tokenizerFile(repository) !== undefined, TOKENIZER);
      const model = { source, checkpoint, modules: [], width: config.d_model, overflowsFloat16: true };
      const weightsPerToken =
        config.num_layers * config.d_model * (4 * config.num_heads * config.d_kv + 3 * config.d_ff);
      return {
        program: { model, name: mode, steps: firstLogitSteps(config, SCORE_TOKEN), weightsPerToken },
        openEncoder: () => pairEncoder(lender, prompt, control),
        // "source:", "candidate:", "reference:" and the last token. The second id is the colon's.
        isExact: (ids, at) => ids[at] === ids[1] || ids[at + 1] === ids[1] || at === ids.length - 1,
      };
    },
  };
}

async function pairEncoder(
  repository: Repository,
  prompt: (pair: TextPair) => string,
  control: Control,
): Promise<PairEncoder> {
  const tokenizer = await loadTokenizer(repository, control, "encoder");
  return (pairs) => tokenizer.encode(pairs.map(prompt), { maxTokens: MAX_TOKENS, specials: false });
}
