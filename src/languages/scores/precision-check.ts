import type { PrecisionCheck } from "../../engine/device/precision.js";
import { mean } from "../../stats/descriptive.js";
import { centred, dot } from "../../stats/gram.js";
import type { ProbedModel } from "./handler.js";
import { gather, type Shape, VIEW } from "./states.js";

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

/** A run's scores should be within 0.003 and 0.005 of float32's. Its texts are others, so these leave a margin. */
const ERROR_LIMITS = { similarity: 0.0025, alignment: 0.004 };

/** Judges a precision by how far it moves the scores of a few short pairs. */
export function scorePrecisionCheck({ shape, openEncoder }: ProbedModel): PrecisionCheck {
  return {
    sequences: async () => (await (await openEncoder())(TEXTS.flat())).ids,
    errorRatio(exact, tried) {
      const errors = TEXTS.slice(1).flatMap((_, index) =>
        (["similarity", "alignment"] as const).map((score) => {
          const [a, b] = [exact, tried].map((states) => meanCosine(states, index + 1, score, shape));
          return Math.abs(a! - b!) / ERROR_LIMITS[score];
        }),
      );
      return Math.max(...errors);
    },
  };
}

/** Of a language's true pairs. For alignment that is the first of its two terms, which carries most of its error. */
function meanCosine(states: Float32Array[], language: number, score: keyof typeof ERROR_LIMITS, shape: Shape): number {
  const { width } = shape;
  const view = score === "similarity" ? VIEW.last : VIEW.unitMean;
  const products = (a: Float32Array, b: Float32Array) => {
    const values = new Float64Array(PAIRS ** 2).map((_, at) =>
      dot(a, b, width, Math.floor(at / PAIRS) * width, (at % PAIRS) * width),
    );
    const matrix = score === "alignment" ? centred({ size: PAIRS, values }) : values;
    return matrix.filter((_, at) => at % (PAIRS + 1) === 0);
  };
  const perLayer = Array.from({ length: shape.layers }, (_, layer) => {
    const side = (index: number) => gather(states.slice(index * PAIRS, (index + 1) * PAIRS), { layer, view, width });
    const [english, own] = [side(0), side(language)];
    const [rows, columns] = [products(english, english), products(own, own)];
    return mean(products(english, own).map((product, pair) => product / Math.sqrt(rows[pair]! * columns[pair]!) || 0));
  });
  return mean(perLayer);
}
