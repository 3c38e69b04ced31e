import type { InferenceSession, Tensor } from "onnxruntime-node";
import type { WorkerSlot } from "../../record/engine.js";
import { turnOffTelemetry } from "../../telemetry.js";
import type { Graph, TensorData, Value } from "../graph/graph.js";
import type { ExternalWeight, Port } from "../graph/onnx.js";

export interface FloatArray extends TensorData {
  data: Float32Array;
}

export interface Session {
  /** Inputs and outputs go by the names of their values. */
  run(inputs: Map<string, TensorData>): Promise<Record<string, FloatArray>>;
  release(): Promise<void>;
}

export interface Wiring {
  inputs: Port[];
  /** Each has two dimensions, unless it says otherwise. */
  outputs: (Value | Port)[];
  weights?: { folder: string; parts: ExternalWeight[] };
}

/** CUDA has no float32 kernel for causal attention. This is the one case in which a node may run on the CPU. */
export function leavesAttentionToCpu({ target, float, nodes }: Graph): boolean {
  return target.device === "cuda" && float === "float32" && nodes.some(({ op }) => op === "ms.GroupQueryAttention");
}

/**
 * The CUDA libraries take these from the environment only, so the main thread sets them before any session opens.
 * TF32 would round float32 to ten bits, and cuDNN's attention compiles anew for each shape of batch. CUDA would
 * number mixed cards by speed, where nvidia-smi goes by the bus.
 */
export function configureCuda(): void {
  process.env.CUDA_DEVICE_ORDER ??= "PCI_BUS_ID";
  process.env.NVIDIA_TF32_OVERRIDE ??= "0";
  process.env.ORT_ENABLE_CUDNN_FLASH_ATTENTION ??= "0";
}

export async function openSession(
  graph: Graph,
  wiring: Wiring,
  slot: Pick<WorkerSlot, "threads" | "gpu">,
): Promise<Session> {
  if (graph.target.device === "cuda") configureCuda();
  turnOffTelemetry();
  const [runtime, { encodeModel }] = await Promise.all([import("onnxruntime-node"), import("../graph/onnx.js")]);
  const outputs = wiring.outputs.map((output) => ({ rank: 2, ...output }));
  const model = encodeModel(graph, wiring.inputs, outputs, wiring.weights?.parts ?? []);
  const session = await runtime.InferenceSession.create(model, sessionOptions(graph, slot, wiring.weights?.folder));
  return {
    async run(inputs) {
      const feeds: Record<string, Tensor> = {};
      for (const [name, { data, dims }] of inputs) feeds[name] = new runtime.Tensor(data, dims);
      return (await session.run(feeds, { logSeverityLevel: SILENT })) as Record<string, Tensor & FloatArray>;
    },
    release: () => session.release(),
  };
}

/** Failures arrive as exceptions, and the library prints nothing. */
const SILENT = 4;

function sessionOptions(
  graph: Graph,
  slot: Pick<WorkerSlot, "threads" | "gpu">,
  folder?: string,
): InferenceSession.SessionOptions {
  const cuda = graph.target.device === "cuda";
  return {
    executionProviders: [cuda ? { name: "cuda", deviceId: slot.gpu } : "cpu"],
    intraOpNumThreads: slot.threads,
    // The graph is written as it should run. On a CPU, the fused sum and norm is ten times slower than the two apart.
    graphOptimizationLevel: "disabled",
    // Every batch has another shape, so a remembered layout of memory is never used again.
    enableMemPattern: false,
    logSeverityLevel: SILENT,
    extra: {
      session: {
        ...(folder && { model_external_initializers_file_folder_path: folder }),
        disable_cpu_ep_fallback: cuda && !leavesAttentionToCpu(graph) ? "1" : "0",
        set_denormal_as_zero: "1",
        force_spinning_stop: "1",
      },
    },
  };
}
