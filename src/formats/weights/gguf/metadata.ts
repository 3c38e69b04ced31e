import { LingrankError } from "../../../errors.js";
import type { GgufList, GgufValue } from "./header.js";

/** A file's keys and values, by type. A key that starts with a dot follows the name of the architecture. */
export class GgufMetadata {
  readonly architecture: string;

  constructor(
    readonly label: string,
    private readonly values: Map<string, GgufValue>,
  ) {
    this.architecture = this.text("general.architecture") ?? "";
  }

  get keys(): string[] {
    return [...this.values.keys()];
  }

  get(key: string): GgufValue | undefined {
    return this.values.get(this.#whole(key));
  }

  set(key: string, value: GgufValue | undefined): void {
    if (value !== undefined) this.values.set(this.#whole(key), value);
  }

  number(key: string): number | undefined {
    return this.#typed(key, this.get(key), "number");
  }

  flag(key: string): boolean | undefined {
    return this.#typed(key, this.get(key), "boolean");
  }

  text(key: string): string | undefined {
    return this.#typed(key, this.get(key), "string");
  }

  requireNumber(key: string): number {
    return this.number(key) ?? this.#lacks(key);
  }

  requireList(key: string): GgufList {
    return this.#typed<GgufList>(key, this.get(key), "object") ?? this.#lacks(key);
  }

  /** A single value counts as a list of one, and a flag as 0 or 1. */
  numbers(key: string): number[] | undefined {
    const value = this.get(key);
    return value === undefined ? value : (typeof value === "object" ? value.items() : [value]).map(Number);
  }

  texts(key: string): string[] {
    return this.requireList(key).items().map(String);
  }

  /** For a sound file that lingrank cannot run. */
  refusal(cause: string, advice = "Name another GGUF file of this model, or the original model"): LingrankError {
    return new LingrankError("unsupported-model", `Cannot run ${this.label}: ${cause}. ${advice}.`);
  }

  #whole(key: string): string {
    return key.startsWith(".") ? this.architecture + key : key;
  }

  #typed<T>(key: string, value: GgufValue | undefined, type: string): T | undefined {
    if (value === undefined || typeof value === type) return value as T | undefined;
    throw this.refusal(`${this.#whole(key)} is not ${type === "object" ? "a list" : `one ${type}`}`);
  }

  #lacks(key: string): never {
    throw this.refusal(`its header lacks ${this.#whole(key)}`);
  }
}
