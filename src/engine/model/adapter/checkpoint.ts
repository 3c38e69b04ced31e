import { LingrankError } from "../../../errors.js";
import { readSafetensors } from "../../../formats/weights/safetensors.js";
import { asTensor, readValues, type StoredTensor } from "../../../formats/weights/stored-tensor.js";
import { nameOf, type Tensor } from "../../../formats/weights/tensor.js";
import { transposeValues } from "../../../formats/weights/transpose.js";
import type { Repository } from "../../../hub/repository.js";
import type { Network } from "../../architectures/network.js";
import { multiplyRows, type Tensors } from "../../graph/matrix.js";
import { type Checkpoint, readPyTorchTensors, takeFrom, tensorsOf, uncompiled } from "../checkpoint.js";
import { type AdapterConfig, scaleOf } from "./config.js";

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
      const stored = new Map([...uncompiled(listing)].map(([name, tensor]) => [name.replace(PREFIX, ""), tensor]));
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
  replaced: Map<string, Tensor>;
  updates: Map<string, Update>;
}

function findChanges(names: string[], stored: Map<string, StoredTensor>, adapter: Adapter, network: Network): Changes {
  const changes: Changes = { replaced: new Map(), updates: new Map() };
  for (const name of names) {
    for (const alias of network.aliases(name)) {
      // A head that is tied to the embeddings is a module of its own here.
      if (name === "lm_head.weight" && !nameOf(alias).endsWith(name)) continue;
      const [, module = "", leaf] = /^(.*)\.(\w+)$/.exec(nameOf(alias)) ?? [];
      const part = (...paths: string[]) => paths.map((path) => stored.get(`${module}.${path}`)).find(Boolean);
      const whole = part(`modules_to_save.${leaf}`, `base_layer.${leaf}`, `${leaf}`);
      if (whole) changes.replaced.set(name, takeFrom(asTensor(whole), alias));
      if (typeof alias !== "string" && part("lora_A.weight")) {
        const where = `In ${adapter.repository.source.name}, ${module}`;
        const message = `${where} adapts several experts at once, which is not implemented. Merge it into its base model first.`;
        throw new LingrankError("unsupported-model", message);
      }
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

/** What LoRA adds to one matrix: `scale` times `up` [outputs, rank] times `down` [rank, inputs]. */
interface Update {
  up: StoredTensor;
  down: StoredTensor;
  scale: number;
  /** The matrix is stored as [inputs, outputs], as a table of embeddings is. */
  transposed: boolean;
  /** DoRA: the length that each output's weights are then given. */
  lengths: StoredTensor | undefined;
}

/** The shape of the matrix that an update fits. */
function shapeOf({ up, down, transposed }: Update): number[] {
  const shape = [up.shape[0]!, down.shape[1]!];
  return transposed ? shape.reverse() : shape;
}

/** Applies an update in place to `values`: the whole matrix, or the given rows of it. */
type Merge = (values: Float32Array, rows?: ArrayLike<number>) => Float32Array;

function loadUpdate(update: Update): Merge {
  const { up, down, scale, transposed, lengths } = update;
  const rank = down.shape[0]!;
  const columns = shapeOf(update)[1]!;
  const read = (tensor: StoredTensor) =>
    transposed ? transposeValues(readValues(tensor), tensor.shape[1]!) : readValues(tensor);
  const [left, right] = transposed ? [read(down), read(up)] : [read(up), read(down)];
  multiplyRows(right, Float32Array.of(scale));

  return (values, rows) => {
    for (let index = 0; index < values.length / columns; index++) {
      const row = rows?.[index] ?? index;
      addMix(
        values.subarray(index * columns, (index + 1) * columns),
        left.subarray(row * rank, (row + 1) * rank),
        right,
      );
    }
    if (lengths) setLengths(values, readValues(lengths, rows), transposed);
    return values;
  };
}

/** Adds the rows of `right`, weighted. Taking four at a time spares most of the writes. */
function addMix(sums: Float32Array, weights: Float32Array, right: Float32Array): void {
  const columns = sums.length;
  const rowOf = (k: number) => right.subarray((k % weights.length) * columns);
  for (let k = 0; k < weights.length; k += 4) {
    const [a = 0, b = 0, c = 0, d = 0] = weights.subarray(k);
    const [first, second, third, fourth] = [rowOf(k), rowOf(k + 1), rowOf(k + 2), rowOf(k + 3)];
    for (let i = 0; i < columns; i++) sums[i]! += a * first[i]! + b * second[i]! + c * third[i]! + d * fourth[i]!;
  }
}

function setLengths(values: Float32Array, lengths: Float32Array, transposed: boolean): void {
  const inputs = values.length / lengths.length;
  const outputAt = (i: number) => (transposed ? i % lengths.length : Math.floor(i / inputs));
  const squares = new Float64Array(lengths.length);
  for (let i = 0; i < values.length; i++) squares[outputAt(i)]! += values[i]! * values[i]!;
  const factors = squares.map((sum, output) => lengths[output]! / Math.sqrt(sum));
  for (let i = 0; i < values.length; i++) values[i]! *= factors[outputAt(i)]!;
}
