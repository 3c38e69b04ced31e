// Ollama's local store: a manifest for each name, which lists blobs by their SHA-256.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { errorCode, LingrankError } from "../errors.js";
import { listed } from "../present/format.js";
import { contentHash } from "../store/content-hash.js";
import { fileSize } from "../store/disk.js";
import { expandPath } from "../store/folders.js";
import { localRepository, walk } from "./folder-repository.js";
import type { Repository } from "./repository.js";

export const OLLAMA = "ollama:";

/** Where the Linux service keeps its models. */
const SERVICE_STORE = "/usr/share/ollama/.ollama/models";
/** In the order in which Ollama looks. */
const MANIFEST_FOLDERS = ["manifests-v2", "manifests"];
const LAYER = "application/vnd.ollama.image.";

const digest = z
  .string()
  .regex(/^sha256[:-][0-9a-f]{64}$/)
  .transform((text) => text.replace(":", "-"));
const layerSchema = z.object({ mediaType: z.string(), digest, size: z.int() });
const plainSchema = z.object({ layers: z.array(layerSchema).nullish() });
/** A list has a manifest for each runner: written out, or as a blob, which is on disk only if it was pulled. */
const manifestSchema = plainSchema.extend({
  manifests: z.array(plainSchema.extend({ digest: digest.optional() })).nullish(),
});
type Layer = z.infer<typeof layerSchema>;

const isWeights = ({ mediaType }: Layer) => mediaType === `${LAYER}model`;

/** As `ollama list` shows it: with a tag, and without the default registry and namespace. */
function listedName(name: string): string {
  const short = name.replace(/^(registry\.ollama\.ai|ollama\.com)\//i, "").replace(/^library\//i, "");
  return /:[^/]*$/.test(short) ? short : `${short}:latest`;
}

/** `input` starts with `ollama:`. */
export async function openOllama(input: string): Promise<Repository> {
  const { store, manifest, model } = await findManifest(listedName(input.slice(OLLAMA.length)));
  const name = OLLAMA + model;
  const blobs = join(store, "blobs");
  const layers = await readLayers(manifest, blobs);
  const weights = layers.filter(isWeights);
  if (layers.some(({ mediaType }) => mediaType === `${LAYER}adapter`)) {
    const advice = "Merge the two with llama.cpp's llama-export-lora and name that file, or name the PEFT adapter";
    throw new LingrankError("unsupported-model", `${name} has an adapter, which is not read from GGUF. ${advice}.`);
  }
  if (weights.length === 0) {
    const message = `${name} has no GGUF weights on this machine: it is a cloud or MLX model. Pull a tag in GGUF.`;
    throw new LingrankError("unsupported-model", message);
  }
  const files = new Map(weights.map((layer) => [layer.digest, layer]));
  for (const [file, { size }] of files) {
    if ((await fileSize(join(blobs, file))) === size) continue;
    throw new LingrankError("bad-input", `${join(blobs, file)} is missing or cut short. Run: ollama pull ${model}`);
  }
  const ggufParts = [...files.keys()];
  return { ...localRepository({ name, revision: contentHash(ggufParts) }, blobs, files), ggufParts };
}

async function findManifest(wanted: string) {
  const { OLLAMA_MODELS } = process.env;
  const stores = OLLAMA_MODELS ? [expandPath(OLLAMA_MODELS)] : [expandPath("~/.ollama/models"), SERVICE_STORE];
  const known = new Set<string>();
  let denied = "";
  for (const store of stores) {
    for (const folder of MANIFEST_FOLDERS.map((name) => join(store, name))) {
      const paths = await walk(folder).catch((error) => {
        if (errorCode(error) === "EACCES") denied = ` You may not read ${store}: join the group that owns it.`;
        return new Map<string, unknown>();
      });
      for (const path of paths.keys()) {
        const model = listedName(path.replace("%3A", ":").replace(/\/(?=[^/]*$)/, ":"));
        if (model.toLowerCase() === wanted.toLowerCase()) return { store, manifest: join(folder, path), model };
        known.add(model);
      }
    }
  }
  throw new LingrankError(
    "not-found",
    `Ollama has no model ${wanted} in ${stores.join(" or ")}; it has ${listed([...known]) || "none"}. ` +
      `Run \`ollama pull ${wanted}\`, or set OLLAMA_MODELS to its store.${denied}`,
  );
}

async function readLayers(path: string, blobs: string): Promise<Layer[]> {
  const { layers, manifests } = await readManifest(path);
  for (const child of manifests ?? []) {
    const blob = child.digest && join(blobs, child.digest);
    const own = blob && (await fileSize(blob)) ? (await readManifest(blob)).layers : child.layers;
    if (own?.some(isWeights)) return own;
  }
  return layers ?? [];
}

async function readManifest(path: string) {
  try {
    return manifestSchema.parse(JSON.parse(await readFile(path, "utf8")));
  } catch (cause) {
    throw new LingrankError("bad-input", `Cannot read ${path} as a manifest of Ollama. Pull the model again.`, {
      cause,
    });
  }
}
