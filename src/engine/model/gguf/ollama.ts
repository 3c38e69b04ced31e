// Files made by Ollama's own converter differ from llama.cpp's. Ollama lists how in `llama/compat/llama-ollama-compat.cpp`.

import type { GgufFile } from "./file.js";

/** llama.cpp's keys, and Ollama's for them. */
const KEYS = {
  ".rope.freq_base": ".rope.global.freq_base",
  ".rope.freq_base_swa": ".rope.local.freq_base",
  ".rope.scaling.yarn_beta_fast": ".rope.scaling.beta_fast",
  ".rope.scaling.yarn_beta_slow": ".rope.scaling.beta_slow",
  ".rope.scaling.yarn_log_multiplier": ".rope.scaling.mscale_all_dim",
  ".attention.temperature_scale": ".rope.scaling_beta",
};

/** Only its files have these. */
const OWN_KEYS = [".mm.tokens_per_image", "tokenizer.ggml.add_padding_token"];

/** Its converter leaves a pre-tokenizer that it does not know unnamed, and its engine goes by the architecture. */
const SPLITTERS = new Map([
  ["gptoss", "gpt-4o"],
  ["mistral3", "tekken"],
]);
const LLAMA_3_TOKENS = 128_256;

/** Gives such a file the keys that llama.cpp's converter would have given it. */
export function respellOllama({ metadata }: GgufFile): void {
  const { architecture } = metadata;
  const fill = (key: string, value: string | number | boolean) => metadata.set(key, metadata.get(key) ?? value);

  // Its files of the larger Gemma 3 models leave out their linear scaling.
  const isOllamas = !metadata.get(".rope.freq_base") || OWN_KEYS.some((key) => metadata.get(key) !== undefined);
  if (architecture === "gemma3" && isOllamas && metadata.requireNumber(".context_length") >= 131_072) {
    fill(".rope.scaling.factor", 8);
  }
  for (const [usual, own] of Object.entries(KEYS)) metadata.set(usual, metadata.get(usual) ?? metadata.get(own));
  if (metadata.flag(".ssm.v_head_reordered") === false)
    throw metadata.refusal("its heads of values are in another order");
  if (architecture === "gptoss") fill(".rope.scaling.type", "yarn");
  if (architecture.startsWith("gemma")) fill("tokenizer.ggml.add_space_prefix", false);
  if (metadata.text("tokenizer.ggml.pre") === "gemma4") metadata.set("tokenizer.ggml.model", "gemma4");
  if (["default", "", undefined].includes(metadata.text("tokenizer.ggml.pre"))) {
    const isLlama3 = metadata.requireList("tokenizer.ggml.tokens").length === LLAMA_3_TOKENS;
    metadata.set("tokenizer.ggml.pre", isLlama3 ? "llama-bpe" : SPLITTERS.get(architecture));
  }
}
