import { LingrankError } from "../../../errors.js";
import { readSafetensors } from "../../../formats/weights/safetensors.js";
import type { StoredTensor } from "../../../formats/weights/stored-tensor.js";
import type { Repository } from "../../../hub/repository.js";
import type { Network } from "../../architectures/network.js";
import type { Tensors } from "../../graph/matrix.js";
import { type Checkpoint, readPyTorchTensors, tensorsOf } from "../checkpoint.js";
import { type AdapterConfig, scaleOf } from "./config.js";
import { loadUpdate, type Merge, shapeOf, type Update } from "./merge.js";

export interface Adapter {
  repository: Repository;
  config: AdapterConfig;
}

/** In order of preference. */
const FORMATS = [
  { file: "adapter_model.safetensors", read: readSafetensors },
  { file: "adapter_model.bin", read: readPyTorchTensors },
];
const PREFIX = /^base_model\.model\./;

/** The weights of `base` with an adapter merged into each tensor as it is read. */
export function adaptCheckpoint(base: Checkpoint, adapter: Adapter, network: Network): Checkpoint {
  const { repository } = adapter;
  const model = repository.source.name;
  const format = FORMATS.find(({ file }) => repository.files.has(file));
  if (!format) {
    throw new LingrankError("unsupported-model", `${model} has no ${FORMATS.map(({ file }) => file).join(" or ")}.`);
  }

  return {
    missingBytes: async (names) => (await base.missingBytes(names)) + (await repository.missingBytes([format.file])),
    async open(names, control) {
      const listing = await format.read(await repository.fetch(format.file, control));
      const stored = new Map([...listing].map(([name, tensor]) => [name.replace(PREFIX, ""), tensor]));
      const changes = findChanges(names, stored, adapter, network);
      if (changes.replaced.size + changes.updates.size === 0) {
        const example = listing.size ? `It changes others, such as ${[...listing.keys()][0]}` : "It holds no tensors";
        throw new LingrankError("bad-input", `${model} changes none of the tensors that this run reads. ${example}.`);
      }
      const unreplaced = names.filter((name) => !changes.replaced.has(name));
      return mergedTensors(model, await base.open(unreplaced, control), changes);
    },
  };
}

interface Changes {
  /** Saved whole: `modules_to_save`, trained biases and embeddings that have grown. */
  replaced: Map<string, StoredTensor>;
  updates: Map<string, Update>;
}

function findChanges(names: string[], stored: Map<string, StoredTensor>, adapter: Adapter, network: Network): Changes {
  const changes: Changes = { replaced: new Map(), updates: new Map() };
  for (const name of names) {
    // A head that is tied to the embeddings is a module of its own here.
    for (const alias of network.aliases(name).filter((alias) => alias.endsWith(name))) {
      const [, module = "", leaf] = /^(.*)\.(\w+)$/.exec(alias) ?? [];
      const part = (...paths: string[]) => paths.map((path) => stored.get(`${module}.${path}`)).find(Boolean);
      const whole = part(`modules_to_save.${leaf}`, `base_layer.${leaf}`, `${leaf}`);
      if (whole) changes.replaced.set(name, whole);
      const update = leaf === "weight" && findUpdate(module, part, adapter, network.isTransposed?.(name) ?? false);
      if (update) changes.updates.set(name, update);
    }
  }
  return changes;
}

function findUpdate(
  module: string,
  part: (...paths: string[]) => StoredTensor | undefined,
  { repository, config }: Adapter,
  transposed: boolean,
): Update | undefined {
  const [down, up] = ["A", "B"].map((side) => part(`lora_${side}.weight`, `lora_embedding_${side}`));
  if (!down && !up) return undefined;
  const where = `In ${repository.source.name}, ${module}`;
  const rank = down?.shape[0];
  if (!rank || down?.shape.length !== 2 || up?.shape.length !== 2 || up.shape[1] !== rank) {
    throw new LingrankError("bad-input", `${where} lacks a lora_A and a lora_B of the same rank.`);
  }
  const isTable = Boolean(part("lora_embedding_A"));
  const lengths = part("lora_magnitude_vector", "lora_magnitude_vector.weight");
  if (config.use_dora && isTable) {
    throw new LingrankError("unsupported-model", `${where} has DoRA, which is not implemented for embeddings.`);
  }
  if (config.use_dora && String(lengths?.shape) !== String(up.shape[0])) {
    throw new LingrankError("bad-input", `${where} lacks a lora_magnitude_vector with a value for each output.`);
  }
  return { up, down, lengths, scale: scaleOf(config, module, rank), transposed: transposed || isTable };
}

function mergedTensors(model: string, base: Tensors, { replaced, updates }: Changes): Tensors {
  const own = tensorsOf(model, replaced);
  const holder = (name: string) => (replaced.has(name) ? own : base);
  // Rows of a table are read for every batch, so its update stays loaded.
  const tables = new Map<string, Merge>();
  return {
    shape: (name) => holder(name).shape(name),
    read(name, shape, rows) {
      const values = holder(name).read(name, shape, rows);
      const update = updates.get(name);
      if (!update) return values;
      if (String(shapeOf(update)) !== String(shape)) {
        const shapes = `is for the shape [${shapeOf(update)}], but its base model has [${shape}]`;
        throw new LingrankError("bad-input", `In ${model}, the adapter of ${name} ${shapes}.`);
      }
      const merge = tables.get(name) ?? loadUpdate(update);
      if (rows) tables.set(name, merge);
      return merge(values, rows);
    },
  };
}
