import type { GgufFile } from "../file.js";
import type { Layout } from "../layout.js";

/** A GGUF file in transformers' terms. */
export interface Translation {
  /** How its `config.json` differs from `llamaConfig`. */
  config: { model_type: string } & Record<string, unknown>;
  layout: Layout;
  /** The biases that the configuration takes in. A file with any other is refused. */
  biased?: RegExp;
  /** Tensors of one value that the header holds, block by block. */
  scalars?: Record<string, number[] | undefined>;
}

export type GgufFamily = (file: GgufFile) => Translation;
