import { z } from "zod";
import { openModel } from "../../engine/model/model.js";
import { loadTokenizer } from "../../engine/model/tokenizer.js";
import { hiddenStatesProgram } from "../../engine/programs/hidden-states.js";
import { LingrankError } from "../../errors.js";
import type { UnitResult } from "../../jobs/handler.js";
import { defineEngineHandler } from "../../jobs/local-model.js";
import type { Control } from "../../options.js";
import { type ModelSource, modelSourceSchema } from "../../record/engine.js";
import { sum } from "../../stats/descriptive.js";
import type { LanguageOptions } from "../options.js";
import { type ScoredGroup, scoreGroup } from "./group.js";
import { sampleSchema, scorePrecisionCheck } from "./precision-check.js";
import { statesAndLoss } from "./program.js";
import { bitsOf, type EmbeddedText, joinEmbedded, prepareBaseline } from "./states.js";

const floats = z.custom<Float32Array>((value) => value instanceof Float32Array);

/** One layer of a group's baseline texts. The matrices have one row per text. */
const baselineLayerSchema = z.object({
  last: floats,
  lastLengths: floats,
  unitMean: floats,
  unitMeanProducts: floats,
  weighted: floats,
  weightedLengths: floats,
});

const textFactsSchema = z.object({
  text: z.string(),
  tokens: z.int(),
  cut: z.boolean(),
  /** Its tokens without the special ones. */
  content: z.array(z.int()),
  /** The loss on its tokens after the first, if that is measured, and their UTF-8 bytes. */
  bits: z.number().nullable(),
  bytes: z.int(),
});
export type TextFacts = z.infer<typeof textFactsSchema>;

const NO_TEXT: EmbeddedText = {
  facts: { text: "", tokens: 0, cut: false, content: [], bits: null, bytes: 0 },
  state: null,
};

/** All that scoring needs of a group's baseline texts. Languages that share those texts share this. */
const baselineSchema = z.object({ facts: z.array(textFactsSchema), layers: z.array(baselineLayerSchema) });
export type Baseline = z.infer<typeof baselineSchema>;

const texts = z.array(z.string());

const languageWorkSchema = z.discriminatedUnion("task", [
  /** A share of a group's texts, so that all workers can help with it. */
  z.object({ task: z.literal("embed"), texts }),
  /** One language's group. */
  z.object({
    task: z.literal("score"),
    texts,
    /** Texts where no other language shares them, and null for text that is not parallel. */
    baseline: z.union([texts, baselineSchema, z.null()]),
    /** Marks the pairs whose two sides are the same. */
    identical: z.array(z.boolean()),
  }),
]);
export type LanguageWork = z.infer<typeof languageWorkSchema>;

const MAX_TOKENS = 2048;

export type ProbedModel = Awaited<ReturnType<typeof openProbedModel>>;

/**
 * A model and the layers that are read from it. Neither weights nor tokenizer are loaded yet. A `whole` model runs to
 * its end: a decoder for its loss, and an encoder for the alignment of its last block.
 */
export async function openProbedModel(
  name: string | ModelSource,
  { layers: wanted, loss: whole = true }: Pick<LanguageOptions, "layers" | "loss"> = {},
  control: Control = {},
) {
  const model = await openModel(name, control);
  const layers = chooseLayers(model.blocks, wanted);
  const maxTokens = Math.min(MAX_TOKENS, model.maxTokens);
  const hasLoss = whole && model.kind === "decoder";
  const addsLast = whole && !hasLoss && !layers.includes(model.blocks);
  return {
    model,
    layers,
    hasLoss,
    maxTokens,
    program: hasLoss
      ? await statesAndLoss(model, layers, control)
      : hiddenStatesProgram(model, addsLast ? [...layers, model.blocks] : layers),
    shape: { layers: layers.length, addsLast, width: model.width },
    async openEncoder() {
      const tokenizer = await loadTokenizer(model.repository, control, model.kind);
      return (texts: readonly string[]) => tokenizer.encode(texts, { maxTokens });
    },
  };
}

const PAPER_LAYERS = [5, 10, 15, 20, 25];
const PAPER_BLOCKS = 32;

/** Layer k is the output of block k, counted from 1. The result is in rising order, without repeats. */
export function chooseLayers(blocks: number, wanted?: readonly number[] | "all"): number[] {
  if (wanted === "all") return Array.from({ length: blocks }, (_, index) => index + 1);
  const layers = wanted ?? defaultLayers(blocks);
  const outside = layers.find((layer) => layer > blocks);
  if (outside !== undefined) {
    throw new LingrankError("bad-option", `There is no layer ${outside}: this model has layers 1 to ${blocks}.`);
  }
  return [...new Set(layers)].sort((a, b) => a - b);
}

function defaultLayers(blocks: number): number[] {
  if (blocks >= 25 && blocks <= 40) return PAPER_LAYERS;
  return PAPER_LAYERS.map((layer) => Math.max(1, Math.round((blocks * layer) / PAPER_BLOCKS)));
}

/** `embedded` answers the task `embed`, and `scored` the task `score`. */
export interface LanguageWorkResult extends UnitResult {
  embedded?: EmbeddedText[];
  scored?: ScoredGroup;
}

export const languagesHandler = defineEngineHandler({
  kind: "languages",
  module: import.meta.url,
  task: z.object({
    model: modelSourceSchema,
    layers: z.array(z.int()),
    loss: z.boolean(),
    sample: sampleSchema.optional(),
  }),
  work: languageWorkSchema,
  open: async (task, control) => ({ ...(await openProbedModel(task.model, task, control)), sample: task.sample }),
  check: (opened) => scorePrecisionCheck(opened, opened.sample),
  async run({ shape, hasLoss, encode, engine }, work): Promise<LanguageWorkResult> {
    let tokens = 0;
    async function embed(texts: string[]): Promise<EmbeddedText[]> {
      const distinct = [...new Set(texts)].filter(Boolean);
      const { ids, cut, reading } = await encode(distinct);
      const states = await engine.run(ids);
      const byText = new Map(
        distinct.map((text, at) => {
          const [{ content, bytesAfterFirst: bytes }, state] = [reading(at), states[at]!];
          const bits = hasLoss ? bitsOf(state) : null;
          return [text, { facts: { text, tokens: ids[at]!.length, cut: cut[at]!, content, bits, bytes }, state }];
        }),
      );
      const embedded = texts.map((text) => byText.get(text) ?? NO_TEXT);
      tokens += sum(embedded.map(({ facts }) => facts.tokens));
      return embedded;
    }
    const embedded = await embed(work.texts);
    if (work.task === "embed") return { embedded, tokens };
    const baseline = Array.isArray(work.baseline)
      ? await prepareBaseline(joinEmbedded(await embed(work.baseline)), shape)
      : work.baseline;
    return { scored: await scoreGroup(joinEmbedded(embedded), baseline, work.identical, shape), tokens };
  },
});
