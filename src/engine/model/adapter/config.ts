import { z } from "zod";
import { only, refuse } from "../../architectures/fields.js";

export const ADAPTER_CONFIG = "adapter_config.json";

const IMPLEMENTED_SWITCHES = ["use_dora", "use_rslora"];
/** These only steer training. */
const HARMLESS_SECTIONS = ["eva_config", "megatron_config", "runtime_config"];

/** As PEFT matches it against the name of a module. */
const modulePattern = (pattern: string) => new RegExp(`^(.*\\.)?(${pattern})$`);

function isPattern(pattern: string): boolean {
  try {
    return Boolean(modulePattern(pattern));
  } catch {
    return false;
  }
}

/** Ranks, and the modules that are adapted, are read from the tensors themselves. */
export const adapterSchema = z
  .looseObject({
    peft_type: z.literal("LORA", { error: "Only LoRA adapters are implemented" }),
    base_model_name_or_path: z.string({ error: "It must name the base model" }).min(1, "It must name the base model"),
    revision: z.string().nullish(),
    lora_alpha: z.number().default(8),
    alpha_pattern: z
      .record(z.string(), z.number())
      .refine((alphas) => Object.keys(alphas).every(isPattern), "Each key must be a regular expression")
      .nullish(),
    use_rslora: z.boolean().default(false),
    use_dora: z.boolean().default(false),
    init_lora_weights: z
      .literal([true, false, "gaussian", "eva", "orthogonal"], {
        error: "Such an adapter needs base weights that were changed. Convert it to a plain LoRA adapter with PEFT",
      })
      .optional(),
    lora_bias: only(false),
    layer_replication: only(null),
    trainable_token_indices: only(null),
    alora_invocation_tokens: only(null),
    target_parameters: z.array(z.string()).max(0, "Only adapted modules are implemented").nullish(),
  })
  .superRefine((config, context) => {
    // PEFT keeps gaining variants of LoRA, each behind a switch or a section of its own.
    for (const [field, value] of Object.entries(config)) {
      const isOn = value && JSON.stringify(value) !== "{}";
      if (!isOn || !/^use_|_config$/.test(field)) continue;
      if (IMPLEMENTED_SWITCHES.includes(field) || HARMLESS_SECTIONS.includes(field)) continue;
      refuse(context, field, "This variant of LoRA is not implemented");
    }
  });
export type AdapterConfig = z.infer<typeof adapterSchema>;

/** What multiplies the low-rank product of a module. */
export function scaleOf(config: AdapterConfig, module: string, rank: number): number {
  const own = Object.entries(config.alpha_pattern ?? {}).find(([pattern]) => modulePattern(pattern).test(module));
  return (own?.[1] ?? config.lora_alpha) / (config.use_rslora ? Math.sqrt(rank) : rank);
}
