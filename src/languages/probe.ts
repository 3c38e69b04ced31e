import type { Control } from "../control.js";
import { openModel } from "../engine/model.js";
import { probeProgram } from "../engine/probe.js";
import { loadTokenizer } from "../engine/tokenizer.js";
import type { ModelSource } from "../record/engine.js";
import { chooseLayers } from "./layers.js";
import type { LanguageOptions } from "./options.js";

const MAX_TOKENS = 2048;

export type Probe = Awaited<ReturnType<typeof openProbe>>;

/** A model and the layers that are read from it. Neither weights nor tokenizer are loaded yet. */
export async function openProbe(name: string | ModelSource, wanted: LanguageOptions["layers"], control: Control = {}) {
  const model = await openModel(name, control);
  const layers = chooseLayers(model.blocks, wanted);
  const maxTokens = Math.min(MAX_TOKENS, model.maxTokens);
  return {
    model,
    layers,
    maxTokens,
    program: probeProgram(model, layers),
    shape: { layers: layers.length, width: model.width },
    async openEncoder() {
      const tokenizer = await loadTokenizer(model.repository, control);
      return (texts: readonly string[]) => tokenizer.encode(texts, { maxTokens });
    },
  };
}
