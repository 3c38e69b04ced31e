import { constants } from "node:os";
import { CommanderError } from "commander";
import { LingrankError } from "../errors.js";
import { plainLines } from "./terminal.js";

export const EXIT = { failure: 1, badUsage: 2, checkFailed: 3 } as const;

export class Interrupted extends Error {
  constructor(readonly signal: "SIGINT" | "SIGTERM") {
    super("Interrupted. Finished work is in the cache, and the same command continues from there.");
  }
}

/** `lingrank ... | head` is no failure, and neither is a closed log. */
export function exitQuietlyOnClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "EPIPE") return;
      process.exitCode = EXIT.failure;
      if (stream === process.stdout) say(`error: Could not write the result: ${error.message}`);
    });
  }
}

export function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.badUsage;
  } else if (error instanceof Interrupted) {
    say(error.message);
    process.exitCode = 128 + constants.signals[error.signal];
    // A thread may be deep in a long product, and only the signal itself ends such a process at once and cleanly.
    setTimeout(() => process.kill(process.pid, error.signal), 500).unref();
  } else if (error instanceof LingrankError) {
    say(`error: ${error.message}`);
    process.exitCode = error.code === "bad-option" || error.code === "bad-input" ? EXIT.badUsage : EXIT.failure;
  } else {
    // The operating system's messages name the call and the path; anything else is a bug and needs its stack.
    const detail = error instanceof Error ? ("syscall" in error ? error.message : error.stack) : undefined;
    say(`error: ${detail ?? String(error)}`);
    process.exitCode = EXIT.failure;
  }
}

function say(message: string): void {
  process.stderr.write(`${plainLines(message)}\n`);
}
