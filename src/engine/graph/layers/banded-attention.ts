import { type Batch, boundaries, mapTokens } from "../../runtime/batch.js";
import type { Graph, TensorData, Value } from "../graph.js";
import type { CausalHeads } from "./heads.js";
import { rotaryTables } from "./rotary.js";
import { perToken } from "./tokens.js";

/** More bands skip more of the masked scores, but copy the keys and values more often. */
const BANDS = 3;
const MASKED = -1e30;

/**
 * Causal attention on a CPU. onnxruntime's own multiplies every query by every key, padding included, and then masks
 * half. Here the queries go in bands of positions. A band meets only the keys up to its end, in the texts that reach it.
 */
export function bandedAttention(graph: Graph, qkv: Value, heads: CausalHeads): Value {
  const { heads: count, keyValueHeads, headSize, scale = headSize ** -0.5, window = Infinity } = heads;
  const slots = count + 2 * keyValueHeads;
  // With a row for each head of each token, one Gather splits, pads and transposes.
  const [withRope, plain] = [applyRope(graph, qkv, heads, slots), qkv].map((x) => graph.reshape(x, -1, headSize));

  const bands = Array.from({ length: BANDS }, (_, index) => {
    const take = (rows: Value, first: number, length: number, part: "band" | "all so far") =>
      graph.gather(
        rows,
        graph.feed(`heads ${[first, length, slots, index, part]}`, "int32", 3, (batch) => {
          const band = bandOf(batch, index);
          return rowsOfHeads(batch, part === "band" ? band : { ...band, start: 0 }, { first, length, slots });
        }),
      );
    // The queries that share their keys make one product.
    const queries = graph.reshape(take(withRope!, 0, count, "band"), 0, keyValueHeads, -1, headSize);
    const keys = take(withRope!, count, keyValueHeads, "all so far");
    const values = take(plain!, count + keyValueHeads, keyValueHeads, "all so far");
    const group = count / keyValueHeads;
    const mask = graph.feed(`mask ${[index, group, window]}`, "float32", 2, (batch) =>
      maskOf(bandOf(batch, index), group, window),
    );
    const scores = graph.op("ms.FusedMatMul", [queries, keys], { transB: 1, alpha: { float: scale } });
    const weights = graph.op("Softmax", [graph.add(scores, mask)], { axis: -1 });
    return graph.reshape(graph.op("MatMul", [weights, values]), -1, headSize);
  });

  const order = graph.feed(`places in bands ${count}`, "int32", 1, (batch) => placesInBands(batch, count));
  return graph.reshape(graph.gather(graph.op("Concat", bands, { axis: 0 }), order), -1, count * headSize);
}

/** Rotates the values' heads too, for nothing. That costs less than cutting them off first. */
function applyRope(graph: Graph, qkv: Value, { rotary }: CausalHeads, slots: number): Value {
  if (!rotary) return qkv;
  const positions = perToken(graph, "positions", (_, position) => position);
  const inputs = [
    graph.reshape(qkv, 0, 1, -1),
    ...rotaryTables(graph, rotary),
    graph.reshape(graph.cast(positions, "int64"), -1, 1),
  ];
  return graph.op("RotaryEmbedding", inputs, {
    num_heads: slots,
    interleaved: rotary.interleaved ? 1 : 0,
    rotary_embedding_dim: 2 * rotary.frequencies.length,
  });
}

/** A range of positions in the first `texts` sequences of a batch, which has the longest first. */
interface Band {
  start: number;
  end: number;
  texts: number;
}

function bandOf({ sequences }: Batch, index: number): Band {
  // A product of one row is summed in another order, which would make a text's numbers depend on its batch.
  const size = Math.max(2, Math.ceil(sequences[0]!.length / BANDS));
  const start = index * size;
  return { start, end: start + size, texts: sequences.filter(({ length }) => length > start).length || 1 };
}

/** [texts, heads, positions], where padding repeats a text's last token. */
function rowsOfHeads(batch: Batch, band: Band, heads: Record<"first" | "length" | "slots", number>): TensorData {
  const starts = boundaries(batch);
  const data = new Int32Array(band.texts * heads.length * (band.end - band.start));
  for (let text = 0, at = 0; text < band.texts; text++) {
    for (let head = heads.first; head < heads.first + heads.length; head++) {
      for (let position = band.start; position < band.end; position++) {
        data[at++] = Math.min(starts[text]! + position, starts[text + 1]! - 1) * heads.slots + head;
      }
    }
  }
  return { data, dims: [band.texts, heads.length, band.end - band.start] };
}

/** What is added to the scores of a `group` of heads: [heads × queries, keys]. */
function maskOf({ start, end }: Band, group: number, window: number): TensorData {
  const rows = group * (end - start);
  const data = new Float32Array(rows * end).fill(MASKED);
  for (let row = 0; row < rows; row++) {
    const seen = start + (row % (end - start)) + 1;
    data.fill(0, row * end + Math.max(0, seen - window), row * end + seen);
  }
  return { data, dims: [rows, end] };
}

/** Where each head of each token lies when the bands are laid end to end. */
function placesInBands(batch: Batch, heads: number): TensorData {
  const size = bandOf(batch, 0).end;
  const firstText = [0];
  for (let index = 0; index < BANDS; index++) firstText.push(firstText[index]! + bandOf(batch, index).texts);
  const firstHeads = mapTokens(
    batch,
    (_, position, text) => (firstText[Math.floor(position / size)]! + text) * heads * size + (position % size),
  );
  const data = new Int32Array(batch.tokens * heads);
  for (let at = 0; at < data.length; at++) data[at] = firstHeads[Math.floor(at / heads)]! + (at % heads) * size;
  return { data, dims: [data.length] };
}
