import type { z } from "zod";
import { LingrankError } from "./errors.js";
import type { Device, Precision } from "./record/engine.js";

export type ProgressEvent =
  /** `done` and `total` count bytes while downloading, and the phase's own measure of work otherwise. */
  | { type: "progress"; phase: "download" | "convert" | "check" | "score"; label: string; done: number; total: number }
  | { type: "notice" | "warning"; message: string };

/** How a caller watches and stops a long operation. The library itself prints nothing. */
export interface Control {
  signal?: AbortSignal;
  onProgress?: (event: ProgressEvent) => void;
}

/** The options of every function that runs a model. */
export interface RunOptions extends Control {
  /** Default `auto`: a working GPU if there is one. */
  device?: Device | "auto";
  /** Default `auto`: the fastest precision that passes a check against float32. */
  precision?: Precision | "auto";
  /** `false` computes scores again. Downloaded and converted weights are kept either way. */
  cache?: boolean;
  /** A `redis://` or `rediss://` URL. Its workers do the scoring. */
  queue?: string;
}

export function checkLimits(schema: z.ZodType, options: object): void {
  const issue = schema.safeParse(options).error?.issues[0];
  if (issue)
    throw new LingrankError(
      "bad-option",
      `Invalid ${String(issue.path[0])}: ${issue.message.replace(/^[^:]*: /, "")}.`,
    );
}
