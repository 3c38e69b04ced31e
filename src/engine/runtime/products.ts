import { Graph } from "../graph/graph.js";
import { openSession, type Session } from "./session.js";

const [left, right] = ["left", "right"].map((name) => ({ name, type: "float32" as const, rank: 2 }));
const graph = new Graph({ device: "cpu", precision: "float32" });
const product = graph.op("Gemm", [left, right], { transB: 1 });
let session: Promise<Session> | undefined;

/** Loads the runtime on this thread. `dotProducts` does so by itself, but that would stall a run under way. */
export function loadProducts(): Promise<Session> {
  session ??= openSession(graph, { inputs: [left!, right!], outputs: [product] }, { threads: 1, gpu: 0 });
  return session;
}

/** The dot product of every row of `a` with every row of `b`, as [rows of a, rows of b]. */
export async function dotProducts(a: Float32Array, b: Float32Array, width: number): Promise<Float32Array> {
  const rowsOf = (data: Float32Array) => ({ data, dims: [data.length / width, width] });
  const inputs = new Map([
    [left!.name, rowsOf(a)],
    [right!.name, rowsOf(b)],
  ]);
  return (await (await loadProducts()).run(inputs))[product.name]!.data;
}
