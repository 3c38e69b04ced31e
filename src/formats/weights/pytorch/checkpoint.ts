import { LingrankError } from "../../../errors.js";
import type { StoredTensor } from "../stored-tensor.js";
import { type ByteRange, readContainer } from "./containers.js";
import { TensorView } from "./objects.js";

interface PyTorchCheckpoint {
  /** The floating-point tensors of the state dictionary. */
  tensors: Map<string, StoredTensor>;
  /** A Lightning checkpoint's `hyper_parameters`. Python dictionaries among them are Maps. */
  settings: Record<string, unknown>;
}

/** Locates the tensors of a `.bin` or `.ckpt` file without running any of its code or reading any of its numbers. */
export async function readPyTorchCheckpoint(path: string): Promise<PyTorchCheckpoint> {
  try {
    const { root, storages } = await readContainer(path);
    if (!(root instanceof Map)) throw new Error("it holds no state dictionary");
    const tensors = new Map<string, StoredTensor>();
    for (const [name, view] of namedEntries(root.get("state_dict") ?? root)) {
      if (!(view instanceof TensorView) || !view.storage.kind.type) continue;
      const place = locate(name, view, storages.get(view.storage.key));
      tensors.set(name, { path, type: view.storage.kind.type, shape: view.shape, ...place });
    }
    return { tensors, settings: Object.fromEntries(namedEntries(root.get("hyper_parameters"))) };
  } catch (cause) {
    const reason = (cause as Error).message;
    throw new LingrankError("bad-input", `Cannot read ${path} as a PyTorch checkpoint: ${reason}.`, { cause });
  }
}

function namedEntries(dictionary: unknown): [string, unknown][] {
  return dictionary instanceof Map ? [...dictionary].filter(([key]) => typeof key === "string") : [];
}

function locate(name: string, { storage, start, shape, strides }: TensorView, range?: ByteRange) {
  const refuse = (fault: string) => new Error(`the tensor ${JSON.stringify(name)} ${fault}`);
  if (strides.length !== shape.length) throw refuse("has an impossible layout");
  let [elements, span, isContiguous] = [1, 1, true];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis]! > 1 && strides[axis] !== elements) isContiguous = false;
    elements *= shape[axis]!;
    span += (shape[axis]! - 1) * strides[axis]!;
  }
  if (!range) throw refuse("has no data");
  const { elementBytes } = storage.kind;
  // Strides of 0 would let a small file claim any size.
  if ((start + Math.max(span, elements)) * elementBytes > range.length)
    throw refuse("reaches past the end of its data");
  return { offset: range.offset + start * elementBytes, ...(!isContiguous && { strides }) };
}
