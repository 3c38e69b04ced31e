import type { Graph, Value } from "../graph.js";

/** Each token goes to a few experts. Its visits are sorted by expert, and these are those of a range of experts. */
export interface Routing {
  first: number;
  experts: number;
  /** How many visits each expert has. */
  counts: Value;
  /** For each visit, its expert's place in the range, and its token. */
  expertOf: Value;
  tokenOf: Value;
}

interface Routes {
  /** Each has about half as many visits as there are tokens, so that its activations stay in the processor's cache. */
  ranges: Routing[];
  /** The ranges' [visits, width] to [tokens, width]: the sum of each token's visits, weighted. */
  combine(outputs: Value[]): Value;
}

/** Sends each token to its `chosen` likeliest experts. Their weights are a softmax over those alone, or over `all`. */
export function route(
  graph: Graph,
  logits: Value,
  { experts, chosen, softmaxOver }: { experts: number; chosen: number; softmaxOver: "chosen" | "all" },
): Routes {
  const topK = (values: Value, count: Value, largest: number) =>
    graph.outputs(2, "TopK", [values, count], { axis: -1, largest }, ["float32", "int64"]) as [Value, Value];
  const softmax = (values: Value) => graph.op("Softmax", [values], { axis: -1 });
  const [top, picks] = topK(softmaxOver === "all" ? softmax(logits) : logits, graph.constant("int64", [chosen]), 1);
  const weights = softmaxOver === "all" ? top : softmax(top);

  const visits = graph.reshape(picks, -1);
  const length = graph.op("Shape", [visits], {}, "int64");
  const argsort = (indices: Value) => topK(graph.cast(indices, "float32"), length, 0)[1];
  const order = argsort(visits);
  const ones = graph.op("Expand", [graph.scalar(1, "float32"), length]);
  const zeros = graph.constant("float32", new Array(experts).fill(0));
  const counts = graph.cast(graph.op("ScatterElements", [zeros, visits, ones], { reduction: "add" }), "int64");

  const size = Math.ceil(chosen / 2);
  const firsts = Array.from({ length: Math.ceil(experts / size) }, (_, range) => range * size);
  const lengths = firsts.map((first) => Math.min(size, experts - first));
  const split = (values: Value, parts: Value) => graph.outputs(firsts.length, "Split", [values, parts], {});
  const ownCounts = split(counts, graph.constant("int64", lengths));
  const totals = graph.op(
    "Concat",
    ownCounts.map((own) => graph.op("ReduceSum", [own])),
    { axis: 0 },
  );
  const tokenOf = split(graph.op("Div", [order, graph.scalar(chosen, "int64")]), totals);
  const places = graph.constant(
    "int64",
    Array.from({ length: experts }, (_, expert) => expert % size),
  );
  const expertOf = split(graph.gather(places, graph.gather(visits, order)), totals);
  return {
    ranges: firsts.map((first, at) => ({
      first,
      experts: lengths[at]!,
      counts: ownCounts[at]!,
      expertOf: expertOf[at]!,
      tokenOf: tokenOf[at]!,
    })),
    combine(parts) {
      const outputs = graph.op("Concat", parts, { axis: 0 });
      const byToken = graph.gather(outputs, graph.reshape(argsort(order), -1, chosen));
      const sums = graph.op("MatMul", [graph.reshape(graph.cast(weights, outputs.type), 0, 1, -1), byToken]);
      return graph.op("Flatten", [sums]);
    },
  };
}

/** Which rows of a product's input go to which expert's weights. */
export interface Dispatch {
  routing: Routing;
  /** What the input has a row for. The output has one for each visit. */
  rows: "tokens" | "visits";
}

/** Gives `product` each expert's rows of the `inputs`, and joins the results. Without experts, it gets all rows. */
export function byExpert(
  graph: Graph,
  inputs: Value[],
  dispatch: Dispatch | undefined,
  product: (rows: Value[], expert: number) => Value,
): Value {
  if (!dispatch) return product(inputs, 0);
  const { experts, counts, tokenOf } = dispatch.routing;
  const parts = inputs.map((input) =>
    graph.outputs(experts, "Split", [dispatch.rows === "tokens" ? graph.gather(input, tokenOf) : input, counts], {}),
  );
  const products = Array.from({ length: experts }, (_, expert) =>
    product(
      parts.map((part) => part[expert]!),
      expert,
    ),
  );
  return graph.op("Concat", products, { axis: 0 });
}
