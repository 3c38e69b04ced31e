// A COMET model states its settings twice: in its checkpoint, and in an hparams.yaml that can be read without it.

import { z } from "zod";
import { parseConfig } from "../../engine/model/config.js";
import { readText } from "../../formats/text/decode.js";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";

const HPARAMS = "hparams.yaml";

const activationSchema = z
  .string()
  .transform((name) => name.charAt(0).toUpperCase() + name.slice(1).toLowerCase())
  .pipe(z.enum(["Tanh", "Sigmoid"]));

/** The defaults are those of COMET's `UnifiedMetric`, which a checkpoint from an older release may rely on. */
export const settingsSchema = z.object({
  class_identifier: z
    .literal("unified_metric", "Only a unified_metric, such as COMET-Kiwi, can be run. Import other scores as a column")
    .optional(),
  input_segments: z
    .array(z.string())
    .refine((segments) => segments.includes("src"), "A model that needs a reference cannot be used")
    .optional(),
  pretrained_model: z.string().default("microsoft/infoxlm-large"),
  sent_layer: z.literal("mix").default("mix"),
  layer_transformation: z.string().default("sparsemax"),
  layer_norm: z.boolean().default(true),
  activations: activationSchema.default("Tanh"),
  final_activation: activationSchema.nullish(),
  local_files_only: z.unknown().optional(),
});
type Settings = z.infer<typeof settingsSchema>;

/** Refuses a model that cannot be run. Without the file, these are the defaults. */
export async function readHparams(repository: Repository, control: Control): Promise<Settings> {
  const text = repository.has(HPARAMS) ? await readText(await repository.fetch(HPARAMS, control)) : "";
  return parseConfig(flatYaml(text), settingsSchema, `${HPARAMS} of ${repository.source.name}`);
}

const CONSTANTS = new Map<string, unknown>([
  ["null", null],
  ["true", true],
  ["false", false],
]);

/** The top-level words and lists of words, which is all that Lightning writes for these settings. */
function flatYaml(text: string): Record<string, unknown> {
  const entries = text.replace(/(^|\s)#.*/g, "").matchAll(/^(\w+):((?:.*)(?:\r?\n[ -].*)*)/gm);
  return Object.fromEntries(
    Array.from(entries, ([, name, value = ""]) => {
      const words = (value.match(/[^\s,'"[\]]+/g) ?? []).filter((word) => word !== "-");
      if (/^\s*\[|\n\s*- /.test(value)) return [name, words];
      const word = words.join(" ") || "null";
      return [name, CONSTANTS.has(word.toLowerCase()) ? CONSTANTS.get(word.toLowerCase()) : word];
    }),
  );
}

/**
 * Before 2.2.5, COMET trained by softmax whatever it was told. The published models' hparams.yaml now says so, as
 * `sparsemax_patch`. Older copies show their age by lacking `local_files_only`, which 2.2.3 added.
 */
export function layerTransformation(checkpoint: Settings, hparams: Settings): "softmax" | "sparsemax" {
  const saysSparse = [checkpoint, hparams].every(({ layer_transformation }) => layer_transformation === "sparsemax");
  return saysSparse && checkpoint.local_files_only !== undefined ? "sparsemax" : "softmax";
}
