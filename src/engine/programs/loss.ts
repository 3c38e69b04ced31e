import { LingrankError } from "../../errors.js";
import type { Graph, Value } from "../graph/graph.js";
import { meanOfTokens, perToken } from "../graph/layers/tokens.js";
import type { Model } from "../model/model.js";
import type { Step } from "./program.js";

/** Logits are made and reduced this many at a time. All of a batch's would take gigabytes. */
const SLICE = 2048;

const nextToken = (sequence: number[], position: number) => sequence[position + 1] ?? 0;

/** One index per token, as a column. */
const column = (graph: Graph, key: string, index: (token: number) => number): Value =>
  graph.reshape(
    perToken(graph, key, (sequence, position) => index(nextToken(sequence, position))),
    -1,
    1,
  );

const pick = (graph: Graph, values: Value, indices: Value) =>
  graph.op("GatherElements", [values, indices], { axis: 1 });

/**
 * Follows a decoder's last block, and adds a number to each row of `output`: the log-likelihood of the sequence's
 * tokens after the first. That is each token's within its slice of the vocabulary, plus the slice's among all slices.
 */
export function likelihoodSteps(model: Model, vocabulary: number): Step[] {
  const slices = Array.from(
    { length: Math.ceil(vocabulary / SLICE) },
    (_, index): Step =>
      (graph, state) => {
        const count = Math.min(SLICE, vocabulary - index * SLICE);
        const logits = model.logitRange!(graph, state.x!, index * SLICE, count);
        const place = column(graph, `next in ${count}`, (token) => Math.min(count - 1, token % SLICE));
        // ReduceLogSumExp is not vectorised, and would take longer than the product.
        const within = pick(graph, graph.op("LogSoftmax", [logits], { axis: 1 }), place);
        // As one value, so that the runtime finishes with these logits before it makes the next.
        const both = graph.op("Concat", [within, graph.op("Sub", [pick(graph, logits, place), within])], { axis: 1 });
        return { ...state, slices: state.slices ? graph.op("Concat", [state.slices, both], { axis: 1 }) : both };
      },
  );

  const total: Step = (graph, state) => {
    const side = (offset: number) =>
      graph.op(
        "Gather",
        [
          state.slices!,
          graph.constant(
            "int32",
            slices.map((_, index) => 2 * index + offset),
          ),
        ],
        { axis: 1 },
      );
    const own = column(graph, "slice of next", (token) => {
      if (token < vocabulary) return Math.floor(token / SLICE);
      throw new LingrankError("bad-input", `The tokenizer does not fit the model: its head has no row ${token}.`);
    });
    const perTokens = pick(graph, graph.add(side(0), graph.op("LogSoftmax", [side(1)], { axis: 1 })), own);
    return {
      output: graph.op("Concat", [state.output!, meanOfTokens(graph, perTokens, "sum without the last")], { axis: 1 }),
    };
  };
  return [...slices, total];
}
