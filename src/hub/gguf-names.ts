// Which of a repository's GGUF files make up a model, and what each model is called.

import { posix } from "node:path";
import { LingrankError } from "../errors.js";
import { listed } from "../present/format.js";

export const GGUF_FILE = /\.gguf$/i;
const PART = /-\d{5}-of-(\d{5})(?=\.gguf$)/i;
const QUANTISATION = /(?<![a-z\d])(UD-)?([IT]?Q\d\w*|B?FP?(16|32)|(MX|NV)FP4\w*)(?![a-z\d])/gi;
/** What lies beside a model: a projector for images, or a draft model. */
const COMPANION = /mmproj|^(mtp|eagle3|dflash|dspark)-/i;

/** All the files of the model that `path` is a part of, whether or not they are there. */
export function partsOf(path: string): string[] {
  const count = PART.exec(path)?.[1];
  if (!count || Number(count) === 0) return [path];
  const part = (index: number) => path.replace(PART, `-${String(index + 1).padStart(5, "0")}-of-${count}`);
  return Array.from({ length: Number(count) }, (_, index) => part(index));
}

const quantisationOf = (path: string) => path.match(QUANTISATION)?.at(-1)?.toUpperCase();

/** The first file of each model. */
export function ggufModels(paths: Iterable<string>): string[] {
  const isModel = (name: string) =>
    GGUF_FILE.test(name) && !COMPANION.test(name) && (!/imatrix/i.test(name) || quantisationOf(name));
  const files = [...paths].filter((path) => isModel(posix.basename(path)));
  return [...new Set(files.map((path) => partsOf(path)[0]!))];
}

/** Then a repository is that model, unless a GGUF file is named. Its `config.json` says nothing: GGUF's often keep it. */
export const holdsOtherWeights = (paths: readonly string[]) =>
  paths.some((path) => /^[^/]*(\.safetensors|model[^/]*\.bin)$|\.ckpt$/.test(path));

/** The models that `tag` names: by path, by file name or by quantisation, which may leave out Unsloth's `UD-`. */
export function taggedModels(models: readonly string[], tag: string): string[] {
  const first = partsOf(tag)[0]!;
  const spellings = [
    (path: string) => path,
    posix.basename,
    quantisationOf,
    (path: string) => quantisationOf(path)?.replace("UD-", ""),
  ];
  if (models.includes(first)) return [first];
  const matches = spellings.map((spell) => models.filter((path) => spell(path)?.toUpperCase() === first.toUpperCase()));
  return matches.find(({ length }) => length > 0) ?? [];
}

/** The shortest tag that names `model` and no other. */
export function tagOf(models: readonly string[], model: string): string {
  const quantisation = quantisationOf(model);
  return quantisation && String(taggedModels(models, quantisation)) === model ? quantisation : model;
}

/** `nameOf` gives the name by which a user can choose a model. */
export function soleModel(models: readonly string[], place: string, nameOf: (model: string) => string): string {
  if (models.length === 1) return models[0]!;
  const message = `${place} holds ${models.length} GGUF models. Name one: ${listed(models.map(nameOf), 40)}.`;
  throw new LingrankError("bad-option", message);
}
