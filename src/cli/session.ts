import type { Control } from "../control.js";
import { Interrupted } from "./exit.js";
import { display } from "./progress.js";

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
