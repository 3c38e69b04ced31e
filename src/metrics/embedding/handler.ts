import { z } from "zod";
import type { PrecisionCheck } from "../../engine/device/precision.js";
import { openModel } from "../../engine/model/model.js";
import { loadTokenizer } from "../../engine/model/tokenizer.js";
import { sentenceEncoder } from "../../engine/programs/sentence.js";
import { withSmoothing } from "../../engine/quantise/smoothing.js";
import { toHalf } from "../../formats/weights/floats.js";
import { defineEngineHandler } from "../../jobs/local-model.js";
import type { Control } from "../../options.js";
import { type ModelSource, modelSourceSchema } from "../../record/engine.js";
import { sum } from "../../stats/descriptive.js";
import { dot } from "../../stats/gram.js";
import { SMOOTHING_PAIRS } from "../sample-texts.js";

/** The root mean square error of a cosine that a precision may have. */
const ERROR_LIMIT = 0.002;

/** Model-written: a source, then translations of it of uneven quality. */
const CHECK_TEXTS = [
  [
    "The ferry leaves at seven tomorrow.",
    "Die Fähre legt morgen um sieben ab.",
    "Die Fähre verlässt gestern sieben.",
    "渡轮明天七点出发。",
    "Паром отходит завтра в семь.",
  ],
  [
    "Prices rose for the third month in a row.",
    "Les prix ont augmenté pour le troisième mois consécutif.",
    "Les prix sont roses pendant trois mois.",
    "लगातार तीसरे महीने कीमतें बढ़ीं।",
    "価格は三か月連続で上昇した。",
  ],
  [
    "Please do not close this window.",
    "Por favor, no cierre esta ventana.",
    "Por favor, cierre la puerta.",
    "من فضلك لا تغلق هذه النافذة.",
    "Tafadhali usifunge dirisha hili.",
  ],
  [
    "She thanked the doctor and went home.",
    "Poděkovala lékaři a šla domů.",
    "Poděkoval doktorovi a odešel.",
    "그녀는 의사에게 감사하고 집에 갔다.",
    "Doktora teşekkür edip eve gitti.",
  ],
];

export async function openEmbedder(task: { model: string | ModelSource }, control: Control) {
  const model = await openModel(task.model, control);
  const { program, maxTokens, lowerCase } = await sentenceEncoder(model, control);
  async function openEncoder() {
    const tokenizer = await loadTokenizer(model.repository, control, model.kind);
    const clean = (text: string) => (lowerCase ? text.trim().toLowerCase() : text.trim());
    return (texts: readonly string[]) => tokenizer.encode(texts.map(clean), { maxTokens });
  }
  const texts = SMOOTHING_PAIRS.flatMap(({ source, translation }) => [source, translation]);
  const sequences = async () => (await (await openEncoder())(texts)).ids;
  return { program: withSmoothing(program, { module: import.meta.url, texts, sequences }), openEncoder };
}

function check({ openEncoder }: Awaited<ReturnType<typeof openEmbedder>>): PrecisionCheck {
  const group = CHECK_TEXTS[0]!.length;
  const cosines = (vectors: Float32Array[]) =>
    vectors.flatMap((vector, index) => (index % group ? [dot(vector, vectors[index - (index % group)]!)] : []));
  return {
    sequences: async () => (await (await openEncoder())(CHECK_TEXTS.flat())).ids,
    errorRatio(exact, tried) {
      const wanted = cosines(exact);
      const errors = cosines(tried).map((cosine, index) => cosine - wanted[index]!);
      return Math.hypot(...errors) / Math.sqrt(errors.length) / ERROR_LIMIT;
    },
  };
}

export const embeddingHandler = defineEngineHandler({
  kind: "embedding",
  module: import.meta.url,
  task: z.object({ model: modelSourceSchema }),
  work: z.array(z.string()),
  open: openEmbedder,
  check,
  /** Vectors are kept in float16, which moves a cosine by about 0.00001. */
  async run({ encode, engine }, texts) {
    const { ids, cut } = await encode(texts);
    const vectors = await engine.run(ids);
    const values = vectors.map((vector, row) => ({ halves: toHalf(vector, "float16"), cut: cut[row]! }));
    return { values, tokens: sum(ids.map(({ length }) => length)) };
  },
});
