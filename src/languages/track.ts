import type { RankingScore } from "../record/languages.js";
import { halfWidth } from "./estimates.js";
import type { GroupResult } from "./score-group.js";
import type { Subject, Unit } from "./subjects.js";

/** One language's way through its groups. With `within` it stops at the first prefix that is precise enough. */
export class Track {
  /** The results of the groups so far, in order and without gaps. */
  readonly results: GroupResult[] = [];
  /** How many groups the language will probably take. */
  #expected: number;

  constructor(
    readonly subject: Subject,
    /** By group, in whatever order they came: from the cache, then from the workers. */
    private readonly known: (GroupResult | undefined)[],
    private readonly stop: { by: RankingScore; within: number | null },
  ) {
    this.#expected = subject.units.length;
    this.#advance();
  }

  get finished(): boolean {
    return this.results.length >= this.#expected;
  }

  /** The units that may still have to be computed. */
  get missing(): Unit[] {
    return this.finished ? [] : this.subject.units.filter((unit) => !this.known[unit.index]);
  }

  get bytesLeft(): number {
    return this.missing.reduce((sum, unit) => sum + (unit.index < this.#expected ? unit.bytes : 0), 0);
  }

  add(unit: Unit, result: GroupResult): void {
    this.known[unit.index] = result;
    this.#advance();
  }

  #advance(): void {
    const { by, within } = this.stop;
    while (!this.finished && this.known[this.results.length]) {
      const count = this.results.push(this.known[this.results.length]!);
      if (within === null) continue;
      const ratio = halfWidth(this.results, by) / within;
      this.#expected = Math.min(this.subject.units.length, ratio <= 1 ? count : Math.ceil(count * ratio ** 2));
    }
  }
}
