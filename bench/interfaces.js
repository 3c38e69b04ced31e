// A job is { command, inputs, options, dryRun }, with the library's options. These are the two ways to run one.

import { fileURLToPath } from "node:url";
import { CLI } from "../test/support/paths.js";

function asFlags(options) {
  return Object.entries(options).flatMap(([key, value]) => {
    if (typeof value === "boolean") return value ? `--${key}` : `--no-${key}`;
    if (key === "models") return Object.entries(value).flatMap((pair) => ["--models", pair.join("=")]);
    return [`--${key}`, String(value)];
  });
}

export function commandLine({ command, inputs, options = {}, dryRun }) {
  const output = command === "report" ? [] : ["--json"];
  return [process.execPath, CLI, command, ...inputs, ...asFlags(options), ...(dryRun ? ["--dry-run"] : []), ...output];
}

export function libraryCall({ command, inputs, options = {}, dryRun }) {
  const program = fileURLToPath(new URL("library.js", import.meta.url));
  return [process.execPath, program, JSON.stringify({ command, inputs, options, dryRun })];
}

/** Whether the job computes scores with a model, and so finds them in the cache the next time. */
export const isCacheable = ({ options = {}, dryRun }) => "precision" in options && !dryRun;

export const uncached = (job) => (isCacheable(job) ? { ...job, options: { ...job.options, cache: false } } : job);
