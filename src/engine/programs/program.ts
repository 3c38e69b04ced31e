import type { Graph, Value } from "../graph/graph.js";
import type { Linear } from "../graph/layers/linear.js";
import type { Model } from "../model/model.js";

/** What one step hands to the next. Every value has two dimensions. */
export type State = Record<string, Value>;
export type Step = (graph: Graph, state: State) => State;

/**
 * What to compute from a model: the last step's `output` holds one row for each token sequence.
 * A model too large for memory runs a range of steps at a time.
 */
export interface Program {
  model: Pick<Model, "source" | "checkpoint" | "modules" | "width" | "overflowsFloat16">;
  /** Tells this program from others on the same model. */
  name: string;
  steps: Step[];
  /** It reads only a decoder's last tokens, so a prefix that all sequences of a run share is computed once. */
  sharesPrefix?: boolean;
  /** Stands in for the usual way to make a product in 8-bit integers. */
  quantisedLinear?: Linear;
  /** For estimates of time, where not every weight meets every token. */
  weightsPerToken?: number;
}

/** A model's embedding and its first `blocks` blocks, passing `x` along. `keep` narrows the last block's output. */
export function blockSteps(model: Model, blocks: number, keep?: (graph: Graph, x: Value) => Value): Step[] {
  return Array.from({ length: blocks }, (_, index) => (graph, state) => {
    const input = state.x ?? model.embed(graph);
    const narrow = keep && index === blocks - 1 ? (x: Value) => keep(graph, x) : undefined;
    const next = { ...state };
    next.x = model.block(graph, input, index, narrow, next);
    return next;
  });
}
