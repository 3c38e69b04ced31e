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

/** By `model_type` in `config.json`. */
export const ARCHITECTURES = new Map<string, Architecture>([
  ["bert", bert],
  ["bloom", bloom],
  ["cohere", cohere],
  ["cohere2", cohere2],
  ["gemma", gemma],
  ["gemma2", gemma2],
  ["gemma3", gemma3],
  ["gemma3_text", gemma3Text],
  ["gpt2", gpt2],
  ["llama", llama],
  ["ministral", mistral],
  ["mistral", mistral],
  ["phi3", phi3],
  ["qwen", qwen],
  ["qwen2", qwen2],
  ["qwen3", qwen3],
  ["xlm-roberta", xlmRoberta],
  ["xlm-roberta-xl", xlmRobertaXl],
]);
