import { apertus } from "./apertus.js";
import { bert, xlmRoberta, xlmRobertaXl } from "./bert.js";
import { bloom } from "./bloom.js";
import { cohere, cohere2 } from "./cohere.js";
import { gemma } from "./gemma.js";
import { gemma2 } from "./gemma2.js";
import { gemma3, gemma3Text } from "./gemma3.js";
import { gemma4, gemma4Text, gemma4Unified, gemma4UnifiedText } from "./gemma4.js";
import { gptOss } from "./gpt-oss.js";
import { gpt2 } from "./gpt2.js";
import { granite, graniteMoe } from "./granite.js";
import { llama } from "./llama.js";
import { ministral3, mistral, mistral3, mixtral } from "./mistral.js";
import type { Architecture } from "./network.js";
import { olmo2, olmo3 } from "./olmo.js";
import { phi3 } from "./phi3.js";
import { qwen } from "./qwen.js";
import { qwen2 } from "./qwen2.js";
import { qwen3, qwen3Moe } from "./qwen3.js";
import { qwen35, qwen35Moe, qwen35MoeText, qwen35Text } from "./qwen3-5.js";
import { qwen4, qwen4Moe, qwen4MoeText, qwen4Text } from "./qwen4.js";
import { smollm3 } from "./smollm3.js";

/** Cached results are keyed to the code in `file`, and to no other family's. */
const family = (architecture: Architecture, file: string) => ({
  architecture,
  module: new URL(`./${file}.js`, import.meta.url).href,
});

/** By `model_type` in `config.json`. */
export const ARCHITECTURES = new Map([
  ["apertus", family(apertus, "apertus")],
  ["bert", family(bert, "bert")],
  ["bloom", family(bloom, "bloom")],
  ["cohere", family(cohere, "cohere")],
  ["cohere2", family(cohere2, "cohere")],
  ["gemma", family(gemma, "gemma")],
  ["gemma2", family(gemma2, "gemma2")],
  ["gemma3", family(gemma3, "gemma3")],
  ["gemma3_text", family(gemma3Text, "gemma3")],
  ["gemma4", family(gemma4, "gemma4")],
  ["gemma4_text", family(gemma4Text, "gemma4")],
  ["gemma4_unified", family(gemma4Unified, "gemma4")],
  ["gemma4_unified_text", family(gemma4UnifiedText, "gemma4")],
  ["gpt2", family(gpt2, "gpt2")],
  ["gpt_oss", family(gptOss, "gpt-oss")],
  ["granite", family(granite, "granite")],
  ["granitemoe", family(graniteMoe, "granite")],
  ["llama", family(llama, "llama")],
  ["ministral", family(mistral, "mistral")],
  ["ministral3", family(ministral3, "mistral")],
  ["mistral", family(mistral, "mistral")],
  ["mistral3", family(mistral3, "mistral")],
  ["mixtral", family(mixtral, "mistral")],
  ["olmo2", family(olmo2, "olmo")],
  ["olmo3", family(olmo3, "olmo")],
  ["phi3", family(phi3, "phi3")],
  ["qwen", family(qwen, "qwen")],
  ["qwen2", family(qwen2, "qwen2")],
  ["qwen3", family(qwen3, "qwen3")],
  ["qwen3_5", family(qwen35, "qwen3-5")],
  ["qwen3_5_moe", family(qwen35Moe, "qwen3-5")],
  ["qwen3_5_moe_text", family(qwen35MoeText, "qwen3-5")],
  ["qwen3_5_text", family(qwen35Text, "qwen3-5")],
  ["qwen3_moe", family(qwen3Moe, "qwen3")],
  ["qwen4", family(qwen4, "qwen4")],
  ["qwen4_exp", family(qwen4Moe, "qwen4")],
  ["qwen4_exp_text", family(qwen4MoeText, "qwen4")],
  ["qwen4_moe", family(qwen4Moe, "qwen4")],
  ["qwen4_moe_text", family(qwen4MoeText, "qwen4")],
  ["qwen4_text", family(qwen4Text, "qwen4")],
  ["smollm3", family(smollm3, "smollm3")],
  ["xlm-roberta", family(xlmRoberta, "bert")],
  ["xlm-roberta-xl", family(xlmRobertaXl, "bert")],
]);
