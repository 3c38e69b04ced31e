import { GEMMA_FAMILIES } from "./gemma.js";
import { LLAMA_FAMILIES } from "./llama.js";
import { OTHER_FAMILIES } from "./others.js";
import { QWEN_FAMILIES } from "./qwen.js";

/** By `general.architecture`. */
export const GGUF_FAMILIES = new Map(
  Object.entries({ ...GEMMA_FAMILIES, ...LLAMA_FAMILIES, ...QWEN_FAMILIES, ...OTHER_FAMILIES }),
);
