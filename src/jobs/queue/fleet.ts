import type { Control } from "../../control.js";
import { LingrankError } from "../../errors.js";
import { type Status, TICK_MS } from "./protocol.js";

/** Workers take a moment to notice a run, or to come back after the server has restarted. */
const QUIET_TICKS = 2000 / TICK_MS;

/** One run's view of the workers. It tells the user why the run waits, and ends a run that none of them will serve. */
export class Fleet {
  seats = 0;
  readonly #refusers = new Set<string>();
  #waiting = { reason: "", ticks: 0 };

  constructor(
    private readonly run: { id: string; queue: string; address: string },
    private readonly onProgress: Control["onProgress"],
  ) {}

  /** While a run is `scoring`, its own progress is shown rather than that of a worker still loading. */
  update(workers: Status[], { busy, scoring }: { busy: boolean; scoring: boolean }): void {
    const joined = workers.filter((worker) => worker.queue === this.run.queue);
    this.seats = joined.reduce((sum, worker) => sum + worker.seats, 0);
    if (!busy) return;
    this.#reportRefusals(workers);
    this.#reportWait(joined.length > 0 ? "" : this.#whyNobodyJoined(workers));

    const loader = joined.find((worker) => worker.loading);
    if (loader?.loading && !scoring) {
      this.onProgress?.({ type: "progress", ...loader.loading, label: `${loader.loading.label} on ${loader.name}` });
    }
  }

  #reportRefusals(workers: Status[]): void {
    const refusing = workers.filter((worker) => worker.refusals[this.run.id]);
    const reasonOf = (worker: Status) => `${worker.name}: ${worker.refusals[this.run.id]}`;
    if (refusing.length > 0 && refusing.length === workers.length) {
      const distinct = new Map(refusing.map((worker) => [worker.refusals[this.run.id], reasonOf(worker)]));
      const reasons = [...distinct.values()].join("\n  ");
      throw new LingrankError("queue", `No worker on ${this.run.address} can do this work.\n  ${reasons}`);
    }
    for (const worker of refusing.filter(({ name }) => !this.#refusers.has(name))) {
      this.#refusers.add(worker.name);
      this.onProgress?.({ type: "warning", message: `A worker refuses this run. ${reasonOf(worker)}` });
    }
  }

  #whyNobodyJoined(workers: Status[]): string {
    const { address } = this.run;
    if (workers.length > 0) return `The workers on ${address} are busy with other runs. Waiting for one.`;
    return `No workers are serving ${address}. Waiting; start one with: lingrank worker --queue ${address}`;
  }

  #reportWait(reason: string): void {
    if (reason !== this.#waiting.reason) this.#waiting = { reason, ticks: 0 };
    if (reason && ++this.#waiting.ticks === QUIET_TICKS) this.onProgress?.({ type: "notice", message: reason });
  }
}
