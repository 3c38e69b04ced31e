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

const sharedFields = z.object({
  layer_norm: z.boolean().default(true),
  activations: activationSchema.default("Tanh"),
  final_activation: activationSchema.nullish(),
  local_files_only: z.unknown().optional(),
  pretrained_model: z.string(),
  layer_transformation: z.string(),
});
export type CometSettings = z.infer<typeof sharedFields>;

const classSchema = (name: string, example: string) =>
  z
    .literal(name, `Only a ${name}, such as ${example}, can be run as this metric. Import other scores as a column`)
    .optional();

/** The defaults are those of COMET's `UnifiedMetric`, which a checkpoint from an older release may rely on. */
export const unifiedSchema = z.object({
  class_identifier: classSchema("unified_metric", "COMET-Kiwi"),
  input_segments: z
    .array(z.string())
    .refine((segments) => segments.includes("src"), "A model that needs a reference cannot be used")
    .optional(),
  sent_layer: z.literal("mix").default("mix"),
  ...sharedFields.shape,
  pretrained_model: z.string().default("microsoft/infoxlm-large"),
  layer_transformation: z.string().default("sparsemax"),
});

/** And those of its `RegressionMetric`. */
export const regressionSchema = z.object({
  class_identifier: classSchema("regression_metric", "wmt22-comet-da"),
  layer: z.literal("mix").default("mix"),
  pool: z.literal("avg").default("avg"),
  ...sharedFields.shape,
  pretrained_model: z.string().default("xlm-roberta-large"),
  layer_transformation: z.string().default("softmax"),
});

/** Refuses a model that cannot be run. Without the file, these are the defaults. */
export async function readHparams(
  repository: Repository,
  schema: z.ZodType<CometSettings>,
  control: Control,
): Promise<CometSettings> {
  const text = repository.has(HPARAMS) ? await readText(await repository.fetch(HPARAMS, control)) : "";
  return parseConfig(flatYaml(text), schema, `${HPARAMS} of ${repository.source.name}`);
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
