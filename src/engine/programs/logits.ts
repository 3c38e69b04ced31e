import { lastTokens } from "../graph/layers/tokens.js";
import type { Model } from "../model/model.js";
import { blockSteps, type Program, type Step } from "./program.js";

/** A decoder's logits for `tokens` as the next token of each sequence. No other row of its output head is read. */
export function logitsProgram(model: Model, tokens: readonly number[]): Program {
  const head: Step = (graph, { x }) => ({ output: model.logits!(graph, x!, tokens) });
  const steps = [...blockSteps(model, model.blocks, lastTokens), head];
  return { model, name: `logits ${tokens}`, steps, sharesPrefix: true };
}
