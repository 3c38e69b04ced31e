import { z } from "zod";
import { RECORD_FORMAT } from "./common.js";

/** What one model would cost. Null where it does not apply or is unknown. */
const planStepSchema = z.object({
  label: z.string(),
  downloadBytes: z.number(),
  memoryBytes: z.number().nullable(),
  seconds: z.number().nullable(),
  /** Texts that would be sent to a paid service. */
  apiTexts: z.int().nullable(),
  /** Their characters, with any instructions. */
  apiCharacters: z.int().optional(),
});
export type PlanStep = z.infer<typeof planStepSchema>;

/** What `--dry-run` answers, for every command. The steps run one after another. */
const planSchema = z.object({
  format: z.literal(RECORD_FORMAT),
  kind: z.literal("plan"),
  /** The work in one sentence, such as "16 languages, 784 pairs". */
  summary: z.string(),
  steps: z.array(planStepSchema),
  warnings: z.array(z.string()),
});
export type Plan = z.infer<typeof planSchema>;

export function planOf(summary: string, steps: PlanStep[], warnings: string[]): Plan {
  return { format: RECORD_FORMAT, kind: "plan", summary, steps, warnings };
}
