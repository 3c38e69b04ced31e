import { LingrankError } from "../errors.js";
import type { RunRecord } from "../record/run.js";

/** One self-contained HTML page about the runs. Runs that can be compared are also set side by side. */
export async function renderReport(records: readonly RunRecord[]): Promise<string> {
  if (records.length === 0) throw new LingrankError("bad-option", "A report needs one run or more.");
  const [{ renderPage }, { storiesOf }] = await Promise.all([import("./page.js"), import("./stories.js")]);
  return renderPage(storiesOf(records));
}
