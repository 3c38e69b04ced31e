import { z } from "zod";
import type { PrecisionCheck } from "../../engine/device/precision.js";
import { mean, variance } from "../../stats/descriptive.js";
import { centred, dot } from "../../stats/gram.js";
import { shortHash } from "../../store/content-hash.js";
import type { ProbedModel } from "./handler.js";
import { bitsOf, gather, type Shape, VIEW } from "./states.js";

/** Model-written. Each row is one sentence: in English, then in four scripts. */
// biome-ignore format: one sentence a line
const SENTENCES = [
  ["The river rose in the night.", "Der Fluss stieg in der Nacht.", "Ночью река поднялась.", "河水在夜里涨了。", "रात में नदी चढ़ गई।"],
  ["Who opened the window?", "Wer hat das Fenster geöffnet?", "Кто открыл окно?", "谁打开了窗户？", "खिड़की किसने खोली?"],
  ["We sell bread and milk.", "Wir verkaufen Brot und Milch.", "Мы продаём хлеб и молоко.", "我们卖面包和牛奶。", "हम रोटी और दूध बेचते हैं।"],
  ["Prices fell in March.", "Im März sanken die Preise.", "В марте цены упали.", "三月份价格下跌了。", "मार्च में दाम गिरे।"],
  ["The court rejected the claim.", "Das Gericht wies die Klage ab.", "Суд отклонил иск.", "法院驳回了诉求。", "अदालत ने दावा खारिज किया।"],
  ["My sister is a doctor.", "Meine Schwester ist Ärztin.", "Моя сестра работает врачом.", "我姐姐是医生。", "मेरी बहन डॉक्टर है।"],
];
const TEXTS = SENTENCES[0]!.map((_, language) => SENTENCES.map((row) => row[language]!));
const PAIRS = SENTENCES.length;

/** How far from float32's a run's scores may be. That of `bits` is a share. */
const LIMITS = { similarity: 0.003, alignment: 0.005, bits: 0.005 };
/** The built-in texts are not the run's, so these leave a margin. */
const BUILT_IN_LIMITS = { similarity: 0.0025, alignment: 0.004 };
const COSINES = ["similarity", "alignment"] as const;

/** Some of a run's own texts in one script. `baseline` is null where they are not parallel. */
export const sampleSchema = z.object({ baseline: z.array(z.string()).nullable(), translation: z.array(z.string()) });
export type TextSample = z.infer<typeof sampleSchema>;

/** Enough to know the loss's error to about a quarter of its limit. */
const SAMPLE_TOKENS = 1500;
const FEWEST_TEXTS = 6;
const FEWEST_BASELINE_TEXTS = 20;

/** Judges a precision by how far it moves the scores of a few short pairs, and then those of `sample`. */
export function scorePrecisionCheck(probe: ProbedModel, sample?: TextSample): PrecisionCheck {
  const { shape, openEncoder } = probe;
  return {
    sequences: async () => (await (await openEncoder())(TEXTS.flat())).ids,
    errorRatio(exact, tried) {
      const errors = TEXTS.slice(1).flatMap((_, index) =>
        COSINES.map((score) => {
          const side = (states: Float32Array[], language: number) =>
            states.slice(language * PAIRS, (language + 1) * PAIRS);
          const [a, b] = [exact, tried].map((states) =>
            mean(trueCosines(side(states, 0), side(states, index + 1), score, shape)),
          );
          return Math.abs(a! - b!) / BUILT_IN_LIMITS[score];
        }),
      );
      return Math.max(...errors);
    },
    own: sample && { key: shortHash(sample), ...sampleCheck(probe, sample) },
  };
}

function sampleCheck(
  { shape, hasLoss, openEncoder }: ProbedModel,
  { baseline, translation }: TextSample,
): PrecisionCheck {
  const sidesOf = (rows: Float32Array[]) =>
    baseline ? [rows.slice(0, rows.length / 2), rows.slice(rows.length / 2)] : [rows];
  /** The sample may have been lucky, so half a standard error is added. */
  const reach = (errors: ArrayLike<number>) =>
    Math.abs(mean(errors)) + Math.sqrt(variance(errors) / errors.length || 0) / 2;
  return {
    async sequences() {
      const encode = await openEncoder();
      let tokens = 0;
      const own = (await encode(translation)).ids.filter(({ length }, at) => {
        tokens += length;
        return tokens <= SAMPLE_TOKENS || at < FEWEST_TEXTS;
      });
      return [...(await encode(baseline?.slice(0, own.length) ?? [])).ids, ...own];
    },
    errorRatio(exact, tried) {
      const [right, rough] = [sidesOf(exact), sidesOf(tried)];
      const ofCosines = (baseline ? COSINES : []).map((score) => {
        const [a, b] = [right, rough].map(([base, own]) => trueCosines(base!, own!, score, shape));
        return reach(a!.map((cosine, pair) => b![pair]! - cosine)) / LIMITS[score];
      });
      const ofBits = (hasLoss ? right : []).map((rows, side) => {
        // A script of many tokens leaves too little of the baseline to judge it by.
        if (side < right.length - 1 && rows.length < FEWEST_BASELINE_TEXTS) return 0;
        const errors = rows.map((row, text) => bitsOf(rough[side]![text]!) - bitsOf(row));
        return reach(errors) / mean(rows.map(bitsOf)) / LIMITS.bits || 0;
      });
      return Math.max(0, ...ofCosines, ...ofBits);
    },
  };
}

/** Per pair, averaged over layers. For alignment that is the first of its two terms, which carries most of its error. */
function trueCosines(
  baseline: Float32Array[],
  own: Float32Array[],
  score: (typeof COSINES)[number],
  { layers, width }: Shape,
): Float64Array {
  const size = own.length;
  const view = score === "similarity" ? VIEW.last : VIEW.unitMean;
  const products = (a: Float32Array, b: Float32Array) => {
    const values = new Float64Array(size ** 2).map((_, at) =>
      dot(a, b, width, Math.floor(at / size) * width, (at % size) * width),
    );
    const matrix = score === "alignment" ? centred({ size, values }) : values;
    return matrix.filter((_, at) => at % (size + 1) === 0);
  };
  const cosines = new Float64Array(size);
  for (let layer = 0; layer < layers; layer++) {
    const [a, b] = [gather(baseline, { layer, view, width }), gather(own, { layer, view, width })];
    const [rows, columns] = [products(a, a), products(b, b)];
    for (const [pair, product] of products(a, b).entries())
      cosines[pair]! += (product / Math.sqrt(rows[pair]! * columns[pair]!) || 0) / layers;
  }
  return cosines;
}
