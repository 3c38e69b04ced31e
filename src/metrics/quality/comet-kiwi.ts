import { firstTokens } from "../../engine/graph/layers/tokens.js";
import type { Model } from "../../engine/model/model.js";
import { loadTokenizer } from "../../engine/model/tokenizer.js";
import type { Control } from "../../options.js";
import { cometLoader, END, PADDING, START } from "./comet-model.js";
import { unifiedSchema } from "./comet-settings.js";
import type { PairEncoder, QualityFamily } from "./family.js";
import { head, layerMixSteps } from "./layer-mix.js";

export const cometKiwi: QualityFamily = {
  higherIsBetter: true,
  licence: "COMET-Kiwi is licensed for non-commercial use only (CC BY-NC-SA 4.0).",
  howToAccept: "To accept that, agree on the model's page on Hugging Face and set HF_TOKEN to a token of that account.",
  otherWay:
    "For commercial use there are --pairs reference, where the input has references, and --pairs metricx+judge.",
  ...cometLoader({
    name: "comet-kiwi",
    schema: unifiedSchema,
    // Before 2.2.5, this class trained by softmax whatever it was told. The published models' hparams.yaml now says so,
    // as `sparsemax_patch`. Older copies show their age by lacking `local_files_only`, which 2.2.3 added.
    isSparse: (checkpoint, hparams) =>
      [checkpoint, hparams].every((settings) => settings.layer_transformation === "sparsemax") &&
      checkpoint.local_files_only !== undefined,
    assemble: (model, estimator, control) => ({
      steps: [
        ...layerMixSteps(model, estimator, firstTokens),
        (graph, { output }) => ({ output: head(graph, output!, model.width, estimator) }),
      ],
      openEncoder: () => pairEncoder(model, control),
    }),
  }),
};

/** `<s> translation </s> </s> source </s>`. As in COMET, each side is cut, and then the end of the whole. */
async function pairEncoder({ repository, maxTokens }: Model, control: Control): Promise<PairEncoder> {
  const tokenizer = await loadTokenizer(repository, control, "encoder");
  return async (pairs) => {
    const texts = pairs.flatMap(({ source, translation }) => [translation, source]);
    const sides = await tokenizer.encode(texts, { maxTokens: maxTokens - 4, specials: false });
    // COMET takes padding out by its value, and with it any "<pad>" in the text.
    const side = (index: number) => sides.ids[index]!.filter((id) => id !== PADDING);
    const joined = pairs.map((_, at) => [START, ...side(2 * at), END, END, ...side(2 * at + 1), END]);
    return {
      ids: joined.map((ids) => ids.slice(0, maxTokens)),
      cut: joined.map(({ length }, at) => length > maxTokens || sides.cut[2 * at]! || sides.cut[2 * at + 1]!),
    };
  };
}
