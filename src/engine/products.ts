import { Graph } from "./graph.js";
import { openSession } from "./session.js";

const [left, right] = ["left", "right"].map((name) => ({ name, type: "float32" as const, rank: 2 }));
const graph = new Graph({ device: "cpu", precision: "float32" });
const product = graph.op("Gemm", [left, right], { transB: 1 });
let session: ReturnType<typeof openSession> | undefined;

/** The dot product of every row of `a` with every row of `b`, as [rows of a, rows of b]. */
export async function dotProducts(a: Float32Array, b: Float32Array, width: number): Promise<Float32Array> {
  session ??= openSession(graph, { inputs: [left!, right!], outputs: [product] }, { threads: 1, gpu: 0 });
  const rowsOf = (data: Float32Array) => ({ data, dims: [data.length / width, width] });
  const inputs = new Map([
    [left!.name, rowsOf(a)],
    [right!.name, rowsOf(b)],
  ]);
  return (await (await session).run(inputs))[product.name]!.data;
}
