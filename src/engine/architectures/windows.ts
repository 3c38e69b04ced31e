import { z } from "zod";
import { size } from "./network.js";

export const windowFields = z.object({
  sliding_window: size.nullish(),
  layer_types: z.array(z.enum(["full_attention", "sliding_attention"])).nullish(),
});
type WindowConfig = z.infer<typeof windowFields>;

/** Whether a block has a sliding window. `byDefault` is the family's rule where `layer_types` is absent. */
export function slides(config: WindowConfig, index: number, byDefault: boolean): boolean {
  return config.layer_types ? config.layer_types[index] === "sliding_attention" : byDefault;
}

export function windowOf(config: WindowConfig, index: number, byDefault: boolean): number | undefined {
  return slides(config, index, byDefault) ? (config.sliding_window ?? undefined) : undefined;
}
