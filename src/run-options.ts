import type { Control } from "./control.js";
import type { Device, Precision } from "./record/engine.js";

/** The options of every function that runs a model. */
export interface RunOptions extends Control {
  /** Default `auto`: a working GPU if there is one. */
  device?: Device | "auto";
  /** Default `auto`: the fastest precision that passes a check against float32. */
  precision?: Precision | "auto";
  /** `false` computes scores again. Downloaded and converted weights are kept either way. */
  cache?: boolean;
  /** A `redis://` or `rediss://` URL. Its workers do the scoring. */
  queue?: string;
}
