import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { LingrankError } from "../../errors.js";
import type { Control } from "../../options.js";
import type { Device } from "../../record/engine.js";
import { Graph } from "../graph/graph.js";
import { openSession } from "../runtime/session.js";

interface Gpu {
  name: string;
  /** Null where the driver does not tell, as with MIG or unified memory. */
  freeBytes: number | null;
}

/** The NVIDIA GPUs that this process may use, in CUDA's order. */
export async function listGpus(): Promise<Gpu[]> {
  const query = ["--query-gpu=index,uuid,memory.free,name", "--format=csv,noheader,nounits"];
  const all = (await outputOf("nvidia-smi", query))
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.split(", "));
  const visible = process.env.CUDA_VISIBLE_DEVICES?.split(",").map((entry) =>
    all.find(([index, uuid]) => index === entry.trim() || (entry.startsWith("GPU-") && uuid!.startsWith(entry))),
  );
  return (visible ?? all)
    .filter((row) => row !== undefined)
    .map(([, , free, name]) => ({ name: name!, freeBytes: /^\d+$/.test(free!) ? Number(free) * 2 ** 20 : null }));
}

export async function chooseDevice(wanted: Device | "auto", control: Control): Promise<Device> {
  if (wanted === "cpu") return "cpu";
  const gpus = await listGpus();
  if (wanted === "auto" && gpus.length === 0) return "cpu";
  const obstacle = gpus.length ? ((await missingLibraries()) ?? (await startCuda())) : NO_GPU;
  if (!obstacle) {
    control.onProgress?.({ type: "notice", message: `Running on CUDA: ${gpus.map(({ name }) => name).join(", ")}.` });
    return "cuda";
  }
  if (wanted === "cuda") throw new LingrankError("device", `CUDA cannot start. ${obstacle}`);
  control.onProgress?.({ type: "warning", message: `Running on the CPU, because CUDA cannot start. ${obstacle}` });
  return "cpu";
}

const NO_GPU = "nvidia-smi lists no GPU for this process. Install NVIDIA's driver, and check CUDA_VISIBLE_DEVICES.";

/** Returns what is missing, if anything. */
async function startCuda(): Promise<string | undefined> {
  const graph = new Graph({ device: "cuda", precision: "float32" });
  const x = { name: "x", type: "float32" as const, rank: 2 };
  try {
    const session = await openSession(
      graph,
      { inputs: [x], outputs: [graph.op("MatMul", [x, x])] },
      { threads: 1, gpu: 0 },
    );
    await session.run(new Map([[x.name, { data: Float32Array.of(1), dims: [1, 1] }]]));
    await session.release();
    return undefined;
  } catch (error) {
    return `onnxruntime says: ${(error as Error).message.trim()}`;
  }
}

/** onnxruntime says only that it "failed to load a shared library". This finds out which. */
async function missingLibraries(): Promise<string | undefined> {
  if (process.platform !== "linux" || process.arch !== "x64") return "onnxruntime-node has CUDA only for Linux on x64.";
  const provider = cudaProviderPath();
  if (!existsSync(provider)) {
    return "onnxruntime's CUDA provider is not installed. Install lingrank again with ONNXRUNTIME_NODE_INSTALL=cuda12.";
  }
  const missing = (await outputOf("ldd", [provider])).match(/\S+(?= => not found)/g);
  if (!missing) return undefined;
  return `Not found: ${missing.join(", ")}. Install NVIDIA's CUDA libraries in those versions, and put their folder in LD_LIBRARY_PATH.`;
}

export function cudaProviderPath(): string {
  const entry = createRequire(import.meta.url).resolve("onnxruntime-node");
  return join(entry, "../../bin/napi-v6/linux/x64/libonnxruntime_providers_cuda.so");
}

/** Empty if the program is absent or fails. */
async function outputOf(program: string, args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args).catch(() => ({ stdout: "" }))).stdout;
}
