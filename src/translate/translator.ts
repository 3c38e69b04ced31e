import type { Usage } from "../jobs/usage.js";
import type { RunOptions } from "../options.js";
import type { PlanStep } from "../record/plan.js";
import type { Locale } from "./locale.js";

export interface MadeTranslation {
  text: string;
  characters: number;
  inputTokens: number | null;
  outputTokens: number | null;
  /** Of the whole call, which held `callTexts` texts. */
  callSeconds: number;
  callTexts: number;
}

export type Delivery = MadeTranslation | { refusal: string };

export interface Order {
  /** Distinct, and without white space at their ends. */
  texts: readonly string[];
  from: Locale | null;
  into: readonly Locale[];
  /** A later call for the same text and language replaces an earlier one. */
  deliver(text: string, language: Locale, delivery: Delivery): void;
}

/** One solution: a service, a served model or a command. */
export interface Translator {
  service: string;
  /** All else that its translations depend on, for the signature. */
  signature: string;
  /** Delivers what the cache has, and says what is left to send. */
  plan(order: Order, options: RunOptions): Promise<PlanStep>;
  translate(order: Order, options: RunOptions, usage: Usage): Promise<void>;
}
