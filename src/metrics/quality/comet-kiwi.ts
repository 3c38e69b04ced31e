import { openCheckpoint } from "../../engine/model/checkpoint.js";
import { parseConfig } from "../../engine/model/config.js";
import { type Model, openModel } from "../../engine/model/model.js";
import { loadTokenizer, tokenizerFile } from "../../engine/model/tokenizer.js";
import { LingrankError } from "../../errors.js";
import { readPyTorchCheckpoint } from "../../formats/weights/pytorch/checkpoint.js";
import type { StoredTensor } from "../../formats/weights/stored-tensor.js";
import type { PinnedModel, Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import { layerTransformation, readHparams, settingsSchema } from "./comet-settings.js";
import { type PairEncoder, type QualityFamily, type QualityModel, tokenizerHolder } from "./family.js";
import { type Estimator, headLayer, layerMixSteps } from "./layer-mix.js";

const CHECKPOINT = "checkpoints/model.ckpt";
/** XLM-R's `<s>`, `<pad>` and `</s>`. */
const [START, PADDING, END] = [0, 1, 2];

export const cometKiwi: QualityFamily = {
  higherIsBetter: true,
  licence: "COMET-Kiwi is licensed for non-commercial use only (CC BY-NC-SA 4.0).",
  howToAccept: "To accept that, agree on the model's page on Hugging Face and set HF_TOKEN to a token of that account.",
  otherWay: "For commercial use, add --rank-with metricx to that: MetricX is under Apache 2.0.",

  async open(pinned, control) {
    const { repository } = pinned;
    if (!repository.has(CHECKPOINT)) {
      throw new LingrankError(
        "unsupported-model",
        `${repository.source.name} is not a COMET model: it has no ${CHECKPOINT}.`,
      );
    }
    const hparams = await readHparams(repository, control);
    const { tensors, settings } = await readPyTorchCheckpoint(await repository.fetch(CHECKPOINT, control));
    const config = parseConfig(settings, settingsSchema, `${CHECKPOINT} of ${repository.source.name}`);
    const encoder = await openEncoderModel(pinned, config.pretrained_model, control);
    const estimator = {
      transformation: layerTransformation(config, hparams),
      standardises: config.layer_norm,
      sizes: headSizes(tensors),
      activation: config.activations,
      finalActivation: config.final_activation ?? undefined,
    };
    return assemble(repository, encoder, estimator, tensors, control);
  },

  async sketch(pinned, control) {
    const { repository } = pinned;
    const atHand = !repository.files.has(CHECKPOINT) || (await repository.missingBytes([CHECKPOINT])) === 0;
    if (atHand) return cometKiwi.open(pinned, control);
    const encoder = await openEncoderModel(pinned, (await readHparams(repository, control)).pretrained_model, control);
    const estimator: Estimator = { transformation: "softmax", standardises: true, sizes: [1], activation: "Tanh" };
    return assemble(repository, encoder, estimator, new Map(), control);
  },
};

/** The published models borrow their configuration and tokenizer. A folder may hold copies, for use offline. */
async function openEncoderModel(pinned: PinnedModel, base: string, control: Control): Promise<Model> {
  const { repository } = pinned;
  const isComplete = repository.files.has("config.json") && tokenizerFile(repository) !== undefined;
  const { lender, source } = await tokenizerHolder(pinned, isComplete, base);
  const model = await openModel(lender.source, control);
  if (model.family.startsWith("xlm-roberta")) return { ...model, source };
  throw new LingrankError("unsupported-model", `${source.name} is built on ${model.family}, not on XLM-R.`);
}

/** The last layer counts whether or not it is there, so that a damaged head is reported by a tensor's name. */
function headSizes(tensors: Map<string, StoredTensor>): number[] {
  const sizes: number[] = [];
  while (sizes.at(-1) !== 1) sizes.push(tensors.get(`${headLayer(sizes.length)}.weight`)?.shape[0] ?? 1);
  return sizes;
}

function assemble(
  repository: Repository,
  encoder: Model,
  estimator: Estimator,
  tensors: Map<string, StoredTensor>,
  control: Control,
): QualityModel {
  const aliases = (name: string) => [`encoder.model.${name}`, name];
  const checkpoint = openCheckpoint(repository, aliases, [{ file: CHECKPOINT, read: async () => tensors }]);
  const model = { ...encoder, checkpoint };
  const weightsPerToken = 12 * model.blocks * model.width ** 2;
  return {
    program: { model, name: "comet-kiwi", steps: layerMixSteps(model, estimator), weightsPerToken },
    openEncoder: () => pairEncoder(encoder, control),
    isExact: (ids, at) => ids[at] === START || ids[at] === END,
  };
}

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
