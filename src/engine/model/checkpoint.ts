import { posix } from "node:path";
import { z } from "zod";
import { LingrankError } from "../../errors.js";
import { readPyTorchCheckpoint } from "../../formats/weights/pytorch/checkpoint.js";
import { readSafetensors } from "../../formats/weights/safetensors.js";
import { asTensor, type StoredTensor } from "../../formats/weights/stored-tensor.js";
import { type Alias, nameOf, type Tensor } from "../../formats/weights/tensor.js";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import type { Tensors } from "../graph/matrix.js";
import { readConfig } from "./config.js";

/** A model's weights. Only the files that hold the named tensors are ever downloaded. */
export interface Checkpoint {
  missingBytes(names: string[]): Promise<number>;
  open(names: string[], control: Control): Promise<Tensors>;
}

export const readPyTorchTensors = async (path: string) => (await readPyTorchCheckpoint(path)).tensors;

/** Weight files in order of preference. Each may be sharded, with `<file>.index.json` in its place. */
const FORMATS = [
  { file: "model.safetensors", read: readSafetensors },
  { file: "pytorch_model.bin", read: readPyTorchTensors },
];

const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

/**
 * `aliases` lists the names that a tensor may have in the files.
 * A name such as `2_Dense/linear.weight` is looked up in that folder's own weights.
 */
export function openCheckpoint(
  repository: Repository,
  aliases: (name: string) => Alias[],
  formats = FORMATS,
): Checkpoint {
  const model = repository.source.name;
  const candidates = (name: string) => aliases(posix.basename(name));
  const missing = (name: string) => new LingrankError("bad-input", `${model} has no floating-point tensor ${name}.`);

  const findFiles = once(async (folder: string) => {
    for (const { file, read } of formats) {
      const path = posix.join(folder, file);
      if (repository.files.has(path)) return { read, holding: () => path };
      if (!repository.files.has(`${path}.index.json`)) continue;
      const shards = (await readConfig(repository, `${path}.index.json`, indexSchema)).weight_map;
      const holding = (name: string) => {
        const shard = candidates(name)
          .map((alias) => shards[nameOf(alias)])
          .find(Boolean);
        if (!shard) throw missing(name);
        return posix.join(folder, shard);
      };
      return { read, holding };
    }
    // Part of a download is not a model without weights.
    repository.has(posix.join(folder, formats[0]!.file));
    const wanted = formats.map(({ file }) => posix.join(folder, file)).join(" or ");
    throw new LingrankError("unsupported-model", `${model} has no ${wanted}, whole or in shards.`);
  });

  async function locate(name: string) {
    const { read, holding } = await findFiles(posix.dirname(name));
    return { name, read, file: holding(name) };
  }

  return {
    async missingBytes(names) {
      const places = await Promise.all(names.map(locate));
      return repository.missingBytes([...new Set(places.map(({ file }) => file))]);
    },
    async open(names, control) {
      const listings = new Map<string, Map<string, StoredTensor>>();
      const found = new Map<string, Tensor>();
      const places = await Promise.all(names.map(locate));
      await repository.fetchAll([...new Set(places.map(({ file }) => file))], control);
      for (const { name, read, file } of places) {
        const listing = listings.get(file) ?? (await read(await repository.fetch(file, control)));
        listings.set(file, listing);
        const alias = candidates(name).find((candidate) => listing.has(nameOf(candidate)));
        if (!alias) throw missing(name);
        const whole = asTensor(listing.get(nameOf(alias))!);
        found.set(name, typeof alias === "string" ? whole : alias.take(whole));
      }
      return tensorsOf(model, found);
    },
  };
}

export function tensorsOf(model: string, stored: Map<string, Tensor>): Tensors {
  return {
    shape: (name) => stored.get(name)!.shape,
    read(name, shape, rows) {
      const tensor = stored.get(name)!;
      if (String(tensor.shape) === String(shape)) return tensor.read(rows);
      throw new LingrankError(
        "bad-input",
        `In ${model}, ${name} has the shape [${tensor.shape}], but the configuration implies [${shape}].`,
      );
    },
  };
}

function once<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key)!;
}
