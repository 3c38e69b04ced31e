import type { ComponentChildren } from "preact";

export interface Section {
  title: string;
  /** How to read what follows. */
  lead?: ComponentChildren;
  body: ComponentChildren;
}

/** What the page says about one run. Entries that are `false` are left out. */
export interface RunPage {
  /** Names the run in the browser's tab and in the list of runs. */
  title: string;
  question: string;
  /** The answer, in one sentence. */
  headline: ComponentChildren;
  findings: ComponentChildren[];
  /** What the numbers cannot replace. */
  limit: string;
  cautions: string[];
  sections: (Section | false)[];
  /** What was run, as terms and their values. */
  facts: Record<string, string>;
  signature: string;
}
