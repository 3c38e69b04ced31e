import type { Timing } from "../record/common.js";

/** A command's time and tokens. Whatever is not loading counts as scoring. */
export class Usage {
  tokens = 0;
  readonly #started = performance.now();
  #loadMs = 0;

  /** Times a step that reads the input, or loads or frees a model. */
  async loading<T>(step: () => Promise<T>): Promise<T> {
    const started = performance.now();
    const result = await step();
    this.#loadMs += performance.now() - started;
    return result;
  }

  get timing(): Timing {
    const scoreMs = performance.now() - this.#started - this.#loadMs;
    return { loadSeconds: this.#loadMs / 1000, scoreSeconds: scoreMs / 1000, tokens: this.tokens };
  }
}
