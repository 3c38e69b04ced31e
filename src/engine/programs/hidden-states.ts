import { unitLength } from "../graph/layers/norm.js";
import { lastTokens, meanOfPadded, meanOfTokens, pad } from "../graph/layers/tokens.js";
import type { Model } from "../model/model.js";
import { likelihoodSteps } from "./loss.js";
import { blockSteps, type Program, type Step } from "./program.js";

/**
 * Pools the outputs of the blocks numbered `layers`, which count from 1 and ascend. A text's row is
 * [layer][view][width], with three views: the last token's state (for an encoder, the mean state), the mean of the
 * unit-length states, and the mean weighted by position. With the size of a decoder's `vocabulary`, the row ends in the
 * text's log-likelihood.
 */
export function hiddenStatesProgram(model: Model, layers: readonly number[], vocabulary?: number): Program {
  const pool: Step = (graph, state) => {
    const { x, output } = state;
    const states = graph.cast(x!, "float32");
    const views = [
      model.kind === "decoder" ? lastTokens(graph, states) : meanOfTokens(graph, states),
      meanOfPadded(graph, unitLength(graph, pad(graph, states), model.width), "even"),
      meanOfTokens(graph, states, "by position"),
    ];
    return { ...state, output: graph.op("Concat", output ? [output, ...views] : views, { axis: 1 }) };
  };
  const steps = blockSteps(model, vocabulary ? model.blocks : Math.max(...layers)).flatMap((step, index) =>
    layers.includes(index + 1) ? [step, pool] : [step],
  );
  if (!vocabulary) return { model, name: `probe ${layers}`, steps };
  return { model, name: `probe ${layers} and loss`, steps: [...steps, ...likelihoodSteps(model, vocabulary)] };
}
