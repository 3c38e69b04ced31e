import { z } from "zod";
import { accuracyRecordSchema } from "./accuracy.js";
import { compareRecordSchema } from "./compare.js";
import { languagesRecordSchema } from "./languages.js";
import { scoreRecordSchema } from "./score.js";
import { thresholdsRecordSchema } from "./thresholds.js";
import { translateRecordSchema } from "./translate.js";
import { translationsRecordSchema } from "./translations.js";

export const runRecordSchema = z.discriminatedUnion("kind", [
  languagesRecordSchema,
  accuracyRecordSchema,
  compareRecordSchema,
  scoreRecordSchema,
  translationsRecordSchema,
  thresholdsRecordSchema,
  translateRecordSchema,
]);

/** The result of any command that `--out` can keep. */
export type SavedRecord = z.infer<typeof runRecordSchema>;
export type SavedKind = SavedRecord["kind"];
/** One that holds scores, and so has a report. */
export type RunRecord = Exclude<SavedRecord, { kind: "translate" }>;
export type RunKind = RunRecord["kind"];
export type RecordOf<Kind extends SavedKind> = Extract<SavedRecord, { kind: Kind }>;

/** An older record that did not come through `loadRun` lacks the fields that have defaults. */
export function upToDate<Run extends SavedRecord>(record: Run): Run {
  const isOlder =
    (record.kind === "translations" && record.languages[0]?.solutions[0]?.brokenMessages === undefined) ||
    (record.kind === "languages" && !record.baselines) ||
    (record.kind === "accuracy" && record.languages[0]?.unreadable === undefined) ||
    (record.kind === "compare" && record.bitsPerByte === undefined);
  return isOlder ? (runRecordSchema.parse(record) as Run) : record;
}
