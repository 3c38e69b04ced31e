import type { Plan, PlanStep } from "../record/plan.js";
import { counted, formatBytes, formatDuration } from "../units.js";
import type { OutputFlags } from "./options.js";
import { display } from "./progress.js";
import { type Column, table } from "./table.js";
import { NOT_MEASURED, plainLines } from "./text.js";

/** Every command ends here: the result goes to standard output, as text or JSON, and its warnings to standard error. */
export async function present<Run extends { warnings: string[] }>(
  record: Run,
  flags: OutputFlags,
  render: (record: Run) => string,
): Promise<void> {
  process.stdout.write(`${flags.json ? toJson(record) : plainLines(render(record))}\n`);
  for (const message of record.warnings) display.show({ type: "warning", message });
}

/** The answer to `--dry-run`. It is never saved. */
export function presentPlan(plan: Plan, { json }: OutputFlags): Promise<void> {
  return present(plan, { json }, ({ summary, steps }) => `${summary}\n\n${table(PLAN_COLUMNS, steps)}`);
}

const cost = (value: number | null, format: (value: number) => string) =>
  value === null ? NOT_MEASURED : format(value);

const PLAN_COLUMNS: Column<PlanStep>[] = [
  { title: "Model", cell: (step) => step.label },
  { title: "Download", align: "right", cell: (step) => formatBytes(step.downloadBytes) },
  { title: "Memory", align: "right", cell: (step) => cost(step.memoryBytes, formatBytes) },
  { title: "Time (rough)", align: "right", cell: (step) => cost(step.seconds, formatDuration) },
  { title: "Sent to an API", align: "right", cell: (step) => cost(step.apiTexts, (texts) => counted(texts, "text")) },
];

/** Indented, with each list of numbers on one line, and with the controls that JSON allows escaped as well. */
function toJson(record: object): string {
  return JSON.stringify(record, null, 2)
    .replace(/\n +(?=[-\dn])|(?<=[\dl])\n +(?=\])/g, "")
    .replace(
      /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
      (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}
