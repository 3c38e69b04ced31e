import { z } from "zod";
import type { StoredTensor } from "../stored-tensor.js";
import type { PickleScope } from "./pickle.js";

/** `type` is null for the storages of counters and position tables, which no model here reads. */
class StorageKind {
  constructor(
    readonly elementBytes: number,
    readonly type: StoredTensor["type"] | null = null,
  ) {}
}

/** A window on a storage, as `torch.save` describes a tensor. */
export class TensorView {
  constructor(
    readonly storage: Storage,
    readonly start: number,
    readonly shape: number[],
    readonly strides: number[],
  ) {}
}

class Storage {
  constructor(
    readonly kind: StorageKind,
    readonly key: string,
  ) {}
}

const MOST_DIMENSIONS = 8;
const count = z.int().nonnegative();
// The length is checked first, so that a long list that is named many times costs nothing.
const dimensions = z.custom((value) => Array.isArray(value) && value.length <= MOST_DIMENSIONS).pipe(z.array(count));
const viewSchema = z.tuple([z.instanceof(Storage), count, dimensions, dimensions]);

function rebuildTensor(...args: unknown[]): TensorView {
  const view = viewSchema.safeParse(args.slice(0, 4));
  if (!view.success) throw new Error("it describes a tensor with an impossible offset or shape");
  return new TensorView(...view.data);
}

const dictionary = () => new Map();

const ALLOWED = new Map<string, unknown>([
  ["collections.OrderedDict", dictionary],
  ["lightning_fabric.utilities.data.AttributeDict", dictionary],
  ["lightning.fabric.utilities.data.AttributeDict", dictionary],
  ["pytorch_lightning.utilities.parsing.AttributeDict", dictionary],
  ["torch._utils._rebuild_tensor_v2", rebuildTensor],
  ["torch._utils._rebuild_parameter", (tensor: unknown) => tensor],
  ["torch.FloatStorage", new StorageKind(4, "float32")],
  ["torch.HalfStorage", new StorageKind(2, "float16")],
  ["torch.BFloat16Storage", new StorageKind(2, "bfloat16")],
  ["torch.DoubleStorage", new StorageKind(8)],
  ["torch.LongStorage", new StorageKind(8)],
  ["torch.IntStorage", new StorageKind(4)],
  ["torch.ByteStorage", new StorageKind(1)],
  ["torch.BoolStorage", new StorageKind(1)],
]);

/** All that a checkpoint may refer to. It remembers the storages that it meets. */
export class CheckpointScope implements PickleScope {
  readonly storages = new Map<string, Storage>();

  global(name: string): unknown {
    if (ALLOWED.has(name)) return ALLOWED.get(name);
    throw new Error(
      `it refers to the Python object ${JSON.stringify(name)}, and only tensors and plain values are allowed. ` +
        "If you trust the file, load it in PyTorch and save its tensors and settings alone",
    );
  }

  persistent(id: unknown): Storage {
    const [, kind, key] = Array.isArray(id) ? id : [];
    if (!(kind instanceof StorageKind) || typeof key !== "string") throw new Error("it names a storage wrongly");
    const storage = new Storage(kind, key);
    this.storages.set(key, storage);
    return storage;
  }
}
