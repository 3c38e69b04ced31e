import { bert, xlmRoberta, xlmRobertaXl } from "./bert.js";
import { bloom } from "./bloom.js";
import { cohere, cohere2 } from "./cohere.js";
import { gemma } from "./gemma.js";
import { gemma2 } from "./gemma2.js";
import { gemma3, gemma3Text } from "./gemma3.js";
import { gpt2 } from "./gpt2.js";
import { llama } from "./llama.js";
import { mistral } from "./mistral.js";
import type { Architecture } from "./network.js";
import { phi3 } from "./phi3.js";
import { qwen } from "./qwen.js";
import { qwen2 } from "./qwen2.js";
import { qwen3 } from "./qwen3.js";

/** Cached results are keyed to the code in `file`, and to no other family's. */
const family = (architecture: Architecture, file: string) => ({
  architecture,
  module: new URL(`./${file}.js`, import.meta.url).href,
});

/** By `model_type` in `config.json`. */
export const ARCHITECTURES = new Map([
  ["bert", family(bert, "bert")],
  ["bloom", family(bloom, "bloom")],
  ["cohere", family(cohere, "cohere")],
  ["cohere2", family(cohere2, "cohere")],
  ["gemma", family(gemma, "gemma")],
  ["gemma2", family(gemma2, "gemma2")],
  ["gemma3", family(gemma3, "gemma3")],
  ["gemma3_text", family(gemma3Text, "gemma3")],
  ["gpt2", family(gpt2, "gpt2")],
  ["llama", family(llama, "llama")],
  ["ministral", family(mistral, "mistral")],
  ["mistral", family(mistral, "mistral")],
  ["phi3", family(phi3, "phi3")],
  ["qwen", family(qwen, "qwen")],
  ["qwen2", family(qwen2, "qwen2")],
  ["qwen3", family(qwen3, "qwen3")],
  ["xlm-roberta", family(xlmRoberta, "bert")],
  ["xlm-roberta-xl", family(xlmRobertaXl, "bert")],
]);
