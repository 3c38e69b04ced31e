/** Where units of work run: this machine's threads, or a queue's workers. */
export interface Backend {
  /** How many units can run at once just now. */
  seats(): number;
  /** Resolves when `units` units of work could start without loading. */
  ready(units: number): Promise<void>;
  run(work: unknown): Promise<unknown>;
  close(): Promise<void>;
}
