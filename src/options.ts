import { z } from "zod";
import { LingrankError } from "./errors.js";
import { DEVICES, type Device, PRECISIONS, type Precision } from "./record/engine.js";

export type ProgressEvent =
  /** `done` and `total` count bytes while downloading, and the phase's own measure of work otherwise. */
  | {
      type: "progress";
      phase: "download" | "convert" | "check" | "score" | "translate";
      label: string;
      done: number;
      total: number;
    }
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

export const CONTROL_OPTIONS = {
  signal: z.instanceof(AbortSignal),
  onProgress: z.custom((value) => typeof value === "function", "expected a function"),
};

export const RUN_OPTIONS = {
  ...CONTROL_OPTIONS,
  device: z.enum(["auto", ...DEVICES]),
  precision: z.enum(["auto", ...PRECISIONS]),
  cache: z.boolean(),
  queue: z.string(),
};

export const listOption = z.array(z.string()).min(1);
export const countOption = z.int().min(1);
export const rowsOption = z.array(z.record(z.string(), z.unknown())).min(1);

/** Refuses an argument or option of the wrong type. */
export function checkValue(name: string, schema: z.ZodType, value: unknown): void {
  const issue = schema.safeParse(value).error?.issues[0];
  if (issue) throw new LingrankError("bad-option", `Invalid ${name}: ${issue.message.replace(/^[^:]*: /, "")}.`);
}

/** A misspelt option would otherwise be ignored, and the result be taken for what was asked. */
export function checkOptions(known: Record<string, z.ZodType>, options: object): void {
  checkValue("options", z.looseObject({}), options);
  for (const [name, value] of Object.entries(options).filter(([, value]) => value !== undefined)) {
    if (!Object.hasOwn(known, name)) {
      throw new LingrankError(
        "bad-option",
        `There is no option "${name}". The options are ${Object.keys(known).sort().join(", ")}.`,
      );
    }
    checkValue(name, known[name]!, value);
  }
}
