import { join } from "node:path";
import type { Control } from "../options.js";
import { type Column, countColumn, numberColumn, textColumn } from "../present/columns.js";
import { counted, formatBytes, formatDuration, NOT_MEASURED, type NumberFormat } from "../present/format.js";
import type { Plan, PlanStep } from "../record/plan.js";
import type { SavedRecord } from "../record/run.js";
import { jsonPieces } from "../runs/json.js";
import { Interrupted } from "./exit.js";
import type { OutputFlags, RunFlags } from "./options.js";
import { display } from "./progress.js";
import { plainLines, table } from "./terminal.js";

type Library = typeof import("../index.js");

/**
 * Runs a command's work with the library loaded, progress on standard error, and Ctrl-C wired to the signal.
 * A second Ctrl-C ends the process at once.
 */
export async function withLibrary<Result>(
  work: (library: Library, control: Required<Control>) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const { signal } = controller;
  const interrupt = (name: Interrupted["signal"]) => controller.abort(new Interrupted(name));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    return await work(await import("../index.js"), { signal, onProgress: (event) => display.show(event) });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    display.clear();
  }
}

/** Without the flags that only the command line has. */
export function libraryOptions<Flags extends RunFlags & { top?: number }>(flags: Flags, control: Control = {}): Flags {
  return { ...flags, ...control, json: undefined, out: undefined, dryRun: undefined, top: undefined };
}

/** Text for people, or data in pieces. */
type Rendered = string | Generator<string>;

type LibraryCall<Input, Options, Result> = (input: Input, options: Options) => Promise<Result>;

/** The action of a command that runs a model. `choose` gives the library's function and its dry run. */
export function modelAction<Input, Flags extends RunFlags, Run extends SavedRecord>(
  choose: (library: Library) => [run: LibraryCall<Input, Flags, Run>, plan: LibraryCall<Input, Flags, Plan>],
  render: (record: Run, flags: Flags) => Rendered,
) {
  return (input: Input, flags: Flags) =>
    withLibrary(async (library, control) => {
      const [[run, plan], options] = [choose(library), libraryOptions(flags, control)];
      if (flags.dryRun) return presentPlan(await plan(input, options), flags);
      return present(await run(input, options), flags, (record) => render(record, flags));
    });
}

/** Every command ends here. A result that cannot be saved is still printed. */
export async function present<Run extends SavedRecord>(
  record: Run,
  flags: OutputFlags,
  render: (record: Run) => Rendered,
): Promise<void> {
  const { out } = flags;
  try {
    if (out !== undefined) await (await import("../index.js")).saveRun(record, out);
  } finally {
    await print(record, flags, render);
  }
  if (out === undefined) return;
  const next = record.kind === "translate" ? "Give it to `lingrank translations`" : `Open ${join(out, "report.html")}`;
  display.show({ type: "notice", message: `Saved in ${out}. ${next}.` });
}

/** The answer to `--dry-run`. It is never saved. */
export function presentPlan(plan: Plan, flags: OutputFlags): Promise<void> {
  const columns = [...PLAN_COLUMNS, plan.steps.some((step) => step.apiCharacters !== undefined) && CHARACTERS_COLUMN];
  return print(plan, flags, ({ summary, steps }) =>
    steps.length > 0 ? `${summary}\n\n${table(columns, steps)}` : summary,
  );
}

/** The result goes to standard output, as text or JSON, and its warnings to standard error. */
export async function print<Result extends { warnings: string[] }>(
  result: Result,
  { json }: OutputFlags,
  render: (result: Result) => Rendered,
) {
  const { stdout } = process;
  const rendered = json ? jsonPieces(result) : render(result);
  for (const piece of typeof rendered === "string" ? [`${plainLines(rendered)}\n`] : rendered) {
    // Data keeps its tabs and controls, unless a terminal would obey them. A failed write is reported by the stream.
    if (await new Promise((done) => stdout.write(stdout.isTTY ? plainLines(piece) : piece, done))) break;
  }
  for (const message of result.warnings) display.show({ type: "warning", message });
}

const texts: NumberFormat = (count) => (count == null ? NOT_MEASURED : counted(count, "text"));

const PLAN_COLUMNS: Column<PlanStep>[] = [
  textColumn("Model", (step) => step.label),
  numberColumn("Download", (step) => step.downloadBytes, formatBytes),
  numberColumn("Memory", (step) => step.memoryBytes, formatBytes),
  numberColumn("Time (rough)", (step) => step.seconds, formatDuration),
  numberColumn("Sent to an API", (step) => step.apiTexts, texts),
];
const CHARACTERS_COLUMN: Column<PlanStep> = countColumn("Characters", (step) => step.apiCharacters);
