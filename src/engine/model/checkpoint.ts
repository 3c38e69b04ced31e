import { posix } from "node:path";
import { z } from "zod";
import { LingrankError } from "../../errors.js";
import { readPyTorchCheckpoint } from "../../formats/weights/pytorch/checkpoint.js";
import { partNames, TensorParts, UNQUANTISED } from "../../formats/weights/quantised/quantisation.js";
import { readSafetensorsArrays } from "../../formats/weights/safetensors.js";
import type { StoredArray } from "../../formats/weights/stored-tensor.js";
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

interface Format {
  /** It may be sharded, with `<file>.index.json` in its place. */
  file: string;
  read(path: string): Promise<ReadonlyMap<string, StoredArray>>;
}

/** In order of preference. */
const FORMATS: Format[] = [
  { file: "model.safetensors", read: readSafetensorsArrays },
  { file: "pytorch_model.bin", read: readPyTorchTensors },
];

const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

/** torch.compile wraps a model, or each of its blocks, in a module that shows in the names. */
export function uncompiled<T>(named: Iterable<readonly [string, T]>): Map<string, T> {
  return new Map(Array.from(named, ([name, value]) => [name.replace(/(?<=^|\.)_orig_mod\./g, ""), value]));
}

/**
 * `aliases` lists the names that a tensor may have in the files.
 * A name such as `2_Dense/linear.weight` is looked up in that folder's own weights.
 */
export function openCheckpoint(
  repository: Repository,
  aliases: (name: string) => Alias[],
  formats = FORMATS,
  quantisation = UNQUANTISED,
): Checkpoint {
  const model = repository.source.name;
  const piecesOf = (alias: Alias) => partNames(nameOf(alias), quantisation);

  function aliasIn(stored: (name: string) => unknown, name: string): Alias {
    const alias = aliases(posix.basename(name)).find((candidate) => piecesOf(candidate).some(stored));
    if (alias) return alias;
    throw new LingrankError("bad-input", `${model} has no floating-point tensor ${name}.`);
  }

  const findFiles = once(async (folder: string) => {
    for (const { file, read } of formats) {
      const path = posix.join(folder, file);
      if (repository.files.has(path)) return { read, holding: () => [path] };
      if (!repository.files.has(`${path}.index.json`)) continue;
      const index = (await readConfig(repository, `${path}.index.json`, indexSchema)).weight_map;
      const shards = uncompiled(Object.entries(index).map(([name, shard]) => [name, posix.join(folder, shard)]));
      const unlisted = unlistedShards(repository, path, shards);
      if (unlisted.length > 0) return { read, holding: () => unlisted };
      const holding = (name: string) =>
        piecesOf(aliasIn((piece) => shards.has(piece), name)).flatMap((piece) => shards.get(piece) ?? []);
      return { read, holding };
    }
    // Part of a download is not a model without weights.
    repository.has(posix.join(folder, formats[0]!.file));
    const wanted = formats.map(({ file }) => posix.join(folder, file)).join(" or ");
    throw new LingrankError("unsupported-model", `${model} has no ${wanted}, whole or in shards.`);
  });

  async function locate(names: string[]) {
    const places = await Promise.all(
      names.map(async (name) => {
        const { read, holding } = await findFiles(posix.dirname(name));
        return { name, read, files: holding(name) };
      }),
    );
    return { places, files: [...new Set(places.flatMap(({ files }) => files))] };
  }

  return {
    missingBytes: async (names) => repository.missingBytes((await locate(names)).files),
    async open(names, control) {
      const listings = new Map<string, Map<string, StoredArray>>();
      const found = new Map<string, Tensor>();
      const { places, files: all } = await locate(names);
      await repository.fetchAll(all, control);
      for (const { name, read, files } of places) {
        for (const file of files) {
          if (!listings.has(file)) listings.set(file, uncompiled(await read(await repository.fetch(file, control))));
        }
        const stored = (piece: string) => files.map((file) => listings.get(file)!.get(piece)).find(Boolean);
        const alias = aliasIn(stored, name);
        const whole = new TensorParts(model, nameOf(alias), stored).open(quantisation);
        found.set(name, takeFrom(whole, alias));
      }
      return tensorsOf(model, found);
    },
  };
}

/** Where none of an index's shards exists, those that do. mlx-vlm has copied the original's index over its own. */
function unlistedShards({ files }: Repository, path: string, shards: Map<string, string>): string[] {
  if ([...shards.values()].some((shard) => files.has(shard))) return [];
  return [...files.keys()].filter((file) => file.replace(/-\d+-of-\d+(?=\.\w+$)/, "") === path);
}

export const takeFrom = (whole: Tensor, alias: Alias) => (typeof alias === "string" ? whole : alias.take(whole));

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
