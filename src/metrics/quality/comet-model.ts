// What COMET's two kinds of model share: a Lightning checkpoint with an XLM-R encoder, a mix of its layers and a head.

import type { z } from "zod";
import { openCheckpoint } from "../../engine/model/checkpoint.js";
import { parseConfig } from "../../engine/model/config.js";
import { type Model, openModel } from "../../engine/model/model.js";
import { tokenizerFile } from "../../engine/model/tokenizer.js";
import type { Step } from "../../engine/programs/program.js";
import { LingrankError } from "../../errors.js";
import { readPyTorchCheckpoint } from "../../formats/weights/pytorch/checkpoint.js";
import type { StoredTensor } from "../../formats/weights/stored-tensor.js";
import type { PinnedModel } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import { type CometSettings, readHparams } from "./comet-settings.js";
import { type QualityFamily, type QualityModel, tokenizerHolder } from "./family.js";
import { type Estimator, headLayer } from "./layer-mix.js";

const CHECKPOINT = "checkpoints/model.ckpt";
/** XLM-R's `<s>`, `<pad>` and `</s>`. */
export const [START, PADDING, END] = [0, 1, 2];

interface CometClass {
  name: string;
  schema: z.ZodType<CometSettings>;
  isSparse(checkpoint: CometSettings, hparams: CometSettings): boolean;
  assemble(model: Model, estimator: Estimator, control: Control): Pick<QualityModel, "openEncoder"> & { steps: Step[] };
}

export function cometLoader({ name, schema, isSparse, assemble }: CometClass): Pick<QualityFamily, "open" | "sketch"> {
  async function build(
    pinned: PinnedModel,
    base: string,
    estimator: Estimator,
    tensors: Map<string, StoredTensor>,
    control: Control,
  ): Promise<QualityModel> {
    const aliases = (tensor: string) => [`encoder.model.${tensor}`, tensor];
    const checkpoint = openCheckpoint(pinned.repository, aliases, [{ file: CHECKPOINT, read: async () => tensors }]);
    const model = { ...(await openEncoderModel(pinned, base, control)), checkpoint };
    const { steps, openEncoder } = assemble(model, estimator, control);
    return {
      program: { model, name, steps, weightsPerToken: 12 * model.blocks * model.width ** 2 },
      openEncoder,
      isExact: (ids, at) => ids[at] === START || ids[at] === END,
    };
  }

  async function open(pinned: PinnedModel, control: Control): Promise<QualityModel> {
    const { repository } = pinned;
    if (!repository.has(CHECKPOINT)) {
      throw new LingrankError(
        "unsupported-model",
        `${repository.source.name} is not a COMET model: it has no ${CHECKPOINT}.`,
      );
    }
    const hparams = await readHparams(repository, schema, control);
    const { tensors, settings } = await readPyTorchCheckpoint(await repository.fetch(CHECKPOINT, control));
    const config = parseConfig(settings, schema, `${CHECKPOINT} of ${repository.source.name}`);
    const estimator: Estimator = {
      transformation: isSparse(config, hparams) ? "sparsemax" : "softmax",
      standardises: config.layer_norm,
      sizes: headSizes(tensors),
      activation: config.activations,
      finalActivation: config.final_activation ?? undefined,
    };
    return build(pinned, config.pretrained_model, estimator, tensors, control);
  }

  async function sketch(pinned: PinnedModel, control: Control): Promise<QualityModel> {
    const { repository } = pinned;
    const atHand = !repository.files.has(CHECKPOINT) || (await repository.missingBytes([CHECKPOINT])) === 0;
    if (atHand) return open(pinned, control);
    const estimator: Estimator = { transformation: "softmax", standardises: true, sizes: [1], activation: "Tanh" };
    return build(
      pinned,
      (await readHparams(repository, schema, control)).pretrained_model,
      estimator,
      new Map(),
      control,
    );
  }

  return { open, sketch };
}

/** The published models borrow their configuration and tokenizer. A folder may hold copies, for use offline. */
async function openEncoderModel(pinned: PinnedModel, base: string, control: Control): Promise<Model> {
  const { repository } = pinned;
  const isComplete = repository.files.has("config.json") && tokenizerFile(repository) !== undefined;
  // The hub has since moved these to an owner.
  const name = /^xlm-roberta-(base|large)$/.test(base) ? `FacebookAI/${base}` : base;
  const { lender, source } = await tokenizerHolder(pinned, isComplete, name);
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
