import { bert, xlmRoberta, xlmRobertaXl } from "./bert.js";
import { llama } from "./llama.js";
import type { Architecture } from "./network.js";

/** By `model_type` in `config.json`. */
export const ARCHITECTURES = new Map<string, Architecture>([
  ["bert", bert],
  ["llama", llama],
  ["xlm-roberta", xlmRoberta],
  ["xlm-roberta-xl", xlmRobertaXl],
]);
