import { type Batch, boundaries } from "../../runtime/batch.js";
import type { Graph, Value } from "../graph.js";
import { filled } from "../matrix.js";
import { type CausalHeads, causalAttributes, commonAttributes, type Heads } from "./heads.js";
import { rotaryTables } from "./rotary.js";
import { perSequence, placesOfTokens } from "./tokens.js";

// CUDA's kernels for sequences that lie end to end, which spare the copies into a padded shape and back.

/** Each token attends to its whole sequence. The kernel has no bfloat16, and attention's inputs fit float16. */
export function packedAttention(graph: Graph, qkv: Value, heads: Heads): Value {
  const type = graph.float === "float32" ? "float32" : "float16";
  const places = graph.feed("places, then padding", "int32", 2, (batch) => {
    const { sequences, span } = batch;
    const data = new Int32Array(sequences.length * span);
    data.set(placesOfTokens(batch));
    let next = batch.tokens;
    sequences.forEach(({ length }, row) => {
      for (let position = length; position < span; position++) data[next++] = row * span + position;
    });
    return { data, dims: [sequences.length, span] };
  });
  const parts = graph.outputs(3, "Split", [graph.cast(qkv, type)], { axis: 1, num_outputs: 3 });
  const inputs = [...parts, undefined, places, starts(graph), heads.bias && graph.cast(heads.bias, type)];
  return graph.cast(graph.op("ms.PackedMultiHeadAttention", inputs, commonAttributes(heads)), graph.float);
}

/** Tokens per page. Flash attention reads pages of this size whatever the size of a head. */
const PAGE = 256;

/** Causal attention. The kernel first writes keys and values into pages, and all blocks take turns with one set. */
export function pagedAttention(graph: Graph, qkv: Value, heads: CausalHeads): Value {
  const { keyValueHeads, headSize, rotary } = heads;
  const pagesEach = ({ span }: Batch) => Math.ceil(span / PAGE);
  const pagesOf = (batch: Batch) => new Int32Array(batch.sequences.length * pagesEach(batch));

  const blank = graph.matrix(filled(0, PAGE * keyValueHeads * headSize), graph.float, [
    1,
    PAGE,
    keyValueHeads,
    headSize,
  ]);
  const pages = ["keys", "values"].map((part) => {
    const copies = graph.feed(`pages of ${part}`, "int32", 1, (batch) => {
      const data = pagesOf(batch);
      return { data, dims: [data.length] };
    });
    return graph.gather(blank, copies);
  });
  const pageTable = graph.feed("page table", "int32", 2, (batch) => ({
    data: pagesOf(batch).map((_, page) => page),
    dims: [batch.sequences.length, pagesEach(batch)],
  }));
  const nothingBefore = perSequence(graph, "zeros", ({ sequences }) => new Int32Array(sequences.length));
  // Without these bounds the kernel would wait for the device in every block, to read the lengths back.
  const longest = graph.feed("longest", "int32", 1, ({ span }) => ({ data: Int32Array.of(span, span), dims: [2] }));
  const [cos, sin] = rotary ? rotaryTables(graph, rotary) : [];
  const unused = (count: number) => new Array<undefined>(count).fill(undefined);
  const inputs = [
    qkv,
    ...unused(2),
    ...pages,
    starts(graph),
    nothingBefore,
    pageTable,
    cos,
    sin,
    undefined,
    heads.sinks && graph.vector(heads.sinks),
    ...unused(4),
    longest,
  ];
  return graph.op("ms.PagedAttention", inputs, causalAttributes(heads));
}

function starts(graph: Graph): Value {
  return graph.feed("starts", "int32", 1, (batch) => ({ data: boundaries(batch), dims: [batch.sequences.length + 1] }));
}
