import type { PrecisionCheck } from "../engine/prepare.js";
import { mean } from "../stats/descriptive.js";
import { centred, dot } from "../stats/gram.js";
import type { Probe } from "./probe.js";
import { gather, type Shape, VIEW } from "./states.js";

/** Model-written. English, then its translations in four scripts. */
const TEXTS = [
  ["The river rose in the night.", "Who opened the window?", "We sell bread and milk.", "Prices fell in March."],
  [
    "Der Fluss stieg in der Nacht.",
    "Wer hat das Fenster geöffnet?",
    "Wir verkaufen Brot und Milch.",
    "Im März sanken die Preise.",
  ],
  ["Ночью река поднялась.", "Кто открыл окно?", "Мы продаём хлеб и молоко.", "В марте цены упали."],
  ["河水在夜里涨了。", "谁打开了窗户？", "我们卖面包和牛奶。", "三月份价格下跌了。"],
  ["रात में नदी चढ़ गई।", "खिड़की किसने खोली?", "हम रोटी और दूध बेचते हैं।", "मार्च में दाम गिरे।"],
];
const PAIRS = TEXTS[0]!.length;

/** How far a language's score may be from float32's. */
const LIMITS = { similarity: 0.003, alignment: 0.005 };

/** Judges a precision by how far it moves the scores of a few short pairs. */
export function precisionCheck({ shape, openEncoder }: Probe): PrecisionCheck {
  return {
    sequences: async () => (await (await openEncoder())(TEXTS.flat())).ids,
    shortfall(exact, tried) {
      const errors = TEXTS.slice(1).flatMap((_, index) =>
        (["similarity", "alignment"] as const).map((score) => {
          const [a, b] = [exact, tried].map((states) => meanCosine(states, index + 1, score, shape));
          return Math.abs(a! - b!) / LIMITS[score];
        }),
      );
      return Math.max(...errors);
    },
  };
}

/** Of a language's true pairs. For alignment that is the first of its two terms, which carries most of its error. */
function meanCosine(states: Float32Array[], language: number, score: keyof typeof LIMITS, shape: Shape): number {
  const { width } = shape;
  const view = score === "similarity" ? VIEW.last : VIEW.unitMean;
  const products = (a: Float32Array, b: Float32Array) => {
    const values = new Float64Array(PAIRS ** 2).map((_, at) =>
      dot(a, Math.floor(at / PAIRS) * width, b, (at % PAIRS) * width, width),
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
