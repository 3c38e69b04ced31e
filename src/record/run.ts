import { z } from "zod";
import { accuracyRecordSchema } from "./accuracy.js";
import { compareRecordSchema } from "./compare.js";
import { languagesRecordSchema } from "./languages.js";
import { scoreRecordSchema } from "./score.js";
import { thresholdsRecordSchema } from "./thresholds.js";
import { translationsRecordSchema } from "./translations.js";

export const runRecordSchema = z.discriminatedUnion("kind", [
  languagesRecordSchema,
  accuracyRecordSchema,
  compareRecordSchema,
  scoreRecordSchema,
  translationsRecordSchema,
  thresholdsRecordSchema,
]);

/** The result of any command that `--out` can keep. */
export type RunRecord = z.infer<typeof runRecordSchema>;
export type RunKind = RunRecord["kind"];
export type RecordOf<Kind extends RunKind> = Extract<RunRecord, { kind: Kind }>;

/** An older record that did not come through `loadRun` lacks the fields that have defaults. */
export function upToDate<Run extends RunRecord>(record: Run): Run {
  const isOlder =
    (record.kind === "translations" && !record.languages[0]?.comparisons) ||
    (record.kind === "languages" && !record.baselines) ||
    (record.kind === "accuracy" && record.languages[0]?.unreadable === undefined) ||
    (record.kind === "compare" && record.bitsPerByte === undefined);
  return isOlder ? (runRecordSchema.parse(record) as Run) : record;
}
