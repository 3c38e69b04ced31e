import type { ProgressEvent } from "../options.js";
import { formatBytes, formatDuration } from "../present/format.js";
import { plain, plainLines } from "./terminal.js";

type Progress = Extract<ProgressEvent, { type: "progress" }>;

const VERBS = {
  download: "Downloading",
  convert: "Converting",
  check: "Checking",
  score: "Scoring",
  translate: "Translating with",
};
const BAR_WIDTH = 20;
const REDRAW_MS = 100;
const LOG_MS = 15_000;
const CLEAR_LINE = "\r\x1b[K";

/** Draws progress: one line that is redrawn on a terminal, and an occasional plain line in a log. */
export class ProgressDisplay {
  readonly #stream: NodeJS.WriteStream;
  readonly #live: boolean;
  readonly #warnings = new Set<string>();
  /** When each task was first seen, and how far it was then: cached work says nothing about the pace. */
  readonly #starts = new Map<string, { time: number; done: number }>();
  #drawnAt = Number.NEGATIVE_INFINITY;
  #barShown = false;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    this.#live = stream.isTTY && process.env.TERM !== "dumb";
  }

  show(event: ProgressEvent): void {
    if (event.type === "progress") {
      this.#advance(event);
    } else if (!this.#warnings.has(event.message)) {
      if (event.type === "warning") this.#warnings.add(event.message);
      this.clear();
      this.#stream.write(`${event.type === "warning" ? "warning: " : ""}${plainLines(event.message)}\n`);
    }
  }

  clear(): void {
    if (this.#barShown) this.#stream.write(CLEAR_LINE);
    this.#barShown = false;
  }

  #advance({ phase, label, done, total }: Progress): void {
    const task = `${VERBS[phase]} ${plain(label)}`;
    const now = Date.now();
    const isNew = !this.#starts.has(task);
    if (isNew) this.#starts.set(task, { time: now, done });
    if (done >= total) {
      this.#starts.delete(task);
      this.clear();
      return;
    }
    if (!isNew && now - this.#drawnAt < (this.#live ? REDRAW_MS : LOG_MS)) return;
    this.#drawnAt = now;

    const start = this.#starts.get(task)!;
    const perSecond = (done - start.done) / ((now - start.time) / 1000);
    const size = phase === "download" ? ` of ${formatBytes(total)}` : "";
    const left = perSecond > 0 ? `, ${formatDuration((total - done) / perSecond)} left` : "";
    const status = `${Math.floor((100 * done) / total)}%${size}${left}`;
    if (this.#live) this.#drawBar(task, done / total, status);
    else this.#stream.write(`${task}: ${status}\n`);
  }

  #drawBar(task: string, share: number, status: string): void {
    const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
    // Wrapping is off while the line is written, since a wrapped line could not be redrawn.
    this.#stream.write(`${CLEAR_LINE}\x1b[?7l${bar} ${status}  ${task}\x1b[?7h`);
    this.#barShown = true;
  }
}

export const display = new ProgressDisplay(process.stderr);
