import type { Model } from "../../engine/model/model.js";
import { loadTokenizer } from "../../engine/model/tokenizer.js";
import { hiddenStatesProgram } from "../../engine/programs/hidden-states.js";
import type { Program } from "../../engine/programs/program.js";
import { withSmoothing } from "../../engine/quantise/smoothing.js";
import { SMOOTHING_PAIRS } from "../../metrics/sample-texts.js";
import type { Control } from "../../options.js";

/** Smoothing takes a fifth longer. Without it, int8 raises the loss by up to a hundredth, which is twice the limit. */
export async function statesAndLoss(model: Model, layers: readonly number[], control: Control): Promise<Program> {
  const texts = SMOOTHING_PAIRS.flatMap(({ source, translation }) => [source, translation]);
  return withSmoothing(hiddenStatesProgram(model, layers, await model.mostTokens(control)), {
    module: import.meta.url,
    texts,
    sequences: async () =>
      (await (await loadTokenizer(model.repository, control, model.kind)).encode(texts, { maxTokens: model.maxTokens }))
        .ids,
  });
}
