import { type Batch, boundaries, mapTokens } from "../../runtime/batch.js";
import type { Graph, Value } from "../graph.js";

/** One integer per token. */
export function perToken(graph: Graph, key: string, value: Parameters<typeof mapTokens>[1]): Value {
  return graph.feed(key, "int32", 1, (batch) => ({ data: mapTokens(batch, value), dims: [batch.tokens] }));
}

/** One integer per sequence. */
export function perSequence(graph: Graph, key: string, values: (batch: Batch) => Int32Array): Value {
  return graph.feed(key, "int32", 1, (batch) => ({ data: values(batch), dims: [batch.sequences.length] }));
}

/** [tokens, width] to [sequences, span, width]. Padding repeats the batch's first token, so it is always finite. */
export function pad(graph: Graph, x: Value): Value {
  const tokenAtPlace = graph.feed("token at place", "int32", 2, (batch) => {
    const data = new Int32Array(batch.sequences.length * batch.span);
    placesOfTokens(batch).forEach((place, token) => {
      data[place] = token;
    });
    for (let row = 1; row < batch.sequences.length; row++) data.copyWithin(row * batch.span, 0, batch.shared);
    return { data, dims: [batch.sequences.length, batch.span] };
  });
  return graph.gather(x, tokenAtPlace);
}

/** [sequences, span, width] to [tokens, width]. */
export function unpad(graph: Graph, x: Value): Value {
  const places = graph.feed("places", "int32", 1, (batch) => ({ data: placesOfTokens(batch), dims: [batch.tokens] }));
  return graph.gather(graph.op("Flatten", [x], { axis: 2 }), places);
}

export function placesOfTokens(batch: Batch): Int32Array {
  return mapTokens(batch, (_, position, row) => row * batch.span + position - batch.past);
}

export function firstTokens(graph: Graph, x: Value): Value {
  return graph.gather(
    x,
    perSequence(graph, "first", (batch) => boundaries(batch).slice(0, -1)),
  );
}

export function lastTokens(graph: Graph, x: Value): Value {
  return graph.gather(
    x,
    perSequence(graph, "last", (batch) =>
      boundaries(batch)
        .slice(1)
        .map((end) => end - 1),
    ),
  );
}

const WEIGHTINGS = {
  even: (_position: number, length: number) => 1 / length,
  "by position": (position: number, length: number) => (2 * (position + 1)) / (length * (length + 1)),
  "sum without the last": (position: number, length: number) => Number(position < length - 1),
};

/** The mean of each sequence's tokens: [tokens, width] to [sequences, width]. */
export function meanOfTokens(graph: Graph, x: Value, weighting: keyof typeof WEIGHTINGS = "even"): Value {
  return meanOfPadded(graph, pad(graph, graph.cast(x, "float32")), weighting);
}

export function meanOfPadded(graph: Graph, padded: Value, weighting: keyof typeof WEIGHTINGS): Value {
  const weights = graph.feed(`weights ${weighting}`, "float32", 3, ({ sequences, span }) => {
    const data = new Float32Array(sequences.length * span);
    sequences.forEach(({ length }, row) => {
      for (let position = 0; position < length; position++)
        data[row * span + position] = WEIGHTINGS[weighting](position, length);
    });
    return { data, dims: [sequences.length, 1, span] };
  });
  return graph.op("Flatten", [graph.op("MatMul", [weights, padded])]);
}
