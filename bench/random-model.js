// Writes a checkpoint of real shape with random bfloat16 weights, for measuring speed and memory.
//
//   node bench/random-model.js llama2-7b FOLDER [--blocks N] [--written N] [--tokenizer NAME_OR_FOLDER]
//
// --blocks makes the model shallower. --written keeps its depth but leaves out the shards past the first N blocks,
// as a download by lingrank would. transformers cannot load such a folder.

import { closeSync, copyFileSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { toHalf } from "../dist/formats/weights/floats.js";
import { openRepository } from "../dist/hub/repository.js";

const LLAMA2 = { vocab_size: 32_000, max_position_embeddings: 4096, rope_theta: 10_000 };
const LLAMA3 = { vocab_size: 128_256, max_position_embeddings: 8192, rope_theta: 500_000 };
const shape = (width, inner, blocks, heads, keyValueHeads) => ({
  hidden_size: width,
  intermediate_size: inner,
  num_hidden_layers: blocks,
  num_attention_heads: heads,
  num_key_value_heads: keyValueHeads,
});
const SHAPES = {
  "llama2-7b": { ...LLAMA2, ...shape(4096, 11_008, 32, 32, 32) },
  "llama2-13b": { ...LLAMA2, ...shape(5120, 13_824, 40, 40, 40) },
  "llama3-8b": { ...LLAMA3, ...shape(4096, 14_336, 32, 32, 8) },
  "qwen3-30b-a3b": {
    ...shape(2048, 6144, 48, 32, 4),
    architectures: ["Qwen3MoeForCausalLM"],
    model_type: "qwen3_moe",
    vocab_size: 151_936,
    max_position_embeddings: 40_960,
    rope_theta: 1_000_000,
    head_dim: 128,
    num_experts: 128,
    num_experts_per_tok: 8,
    moe_intermediate_size: 768,
    norm_topk_prob: true,
  },
  // These two cost next to nothing, so a run's time goes to all that is not the model.
  narrow: { ...LLAMA2, ...shape(32, 32, 5, 1, 1), head_dim: 16 },
  hollow: { ...LLAMA2, ...shape(4096, 32, 5, 1, 1), head_dim: 16 },
};
const BLOCKS_PER_SHARD = 5;
const POOL_VALUES = 2 ** 22;
const RUN_VALUES = 2 ** 19;

let seed = 1;
function uniform() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** Drawing billions of normal values would take minutes, so tensors are runs from random places in a pool of them. */
function pool(mean, deviation, length = POOL_VALUES) {
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return toHalf(
    Float32Array.from({ length }, () => mean + deviation * normal()),
    "bfloat16",
  );
}

/** Each shard's tensors, as [name, shape, pool]. What writes to the residual stream is scaled down with depth. */
function planShards(config) {
  const { hidden_size: width, intermediate_size: inner, num_hidden_layers: blocks, vocab_size: vocabulary } = config;
  const headSize = config.head_dim ?? width / config.num_attention_heads;
  const [queries, keys] = [config.num_attention_heads, config.num_key_value_heads].map((heads) => heads * headSize);
  const [reading, writing, gains] = [pool(0, 0.02), pool(0, 0.02 / Math.sqrt(2 * blocks)), pool(0.4, 0.05, 2 ** 16)];
  const mlp = (name, channels) => [
    [`${name}.gate_proj`, [channels, width], reading],
    [`${name}.up_proj`, [channels, width], reading],
    [`${name}.down_proj`, [width, channels], writing],
  ];
  const experts = () => [
    ...["q", "k"].map((part) => [`self_attn.${part}_norm`, [headSize], gains]),
    ["mlp.gate", [config.num_experts, width], reading],
    ...Array.from({ length: config.num_experts }, (_, at) =>
      mlp(`mlp.experts.${at}`, config.moe_intermediate_size),
    ).flat(),
  ];
  const block = [
    ["input_layernorm", [width], gains],
    ["self_attn.q_proj", [queries, width], reading],
    ["self_attn.k_proj", [keys, width], reading],
    ["self_attn.v_proj", [keys, width], reading],
    ["self_attn.o_proj", [width, queries], writing],
    ["post_attention_layernorm", [width], gains],
    ...(config.num_experts ? experts() : mlp("mlp", inner)),
  ];
  const shards = Array.from({ length: Math.ceil(blocks / BLOCKS_PER_SHARD) }, () => []);
  shards[0].push(["model.embed_tokens.weight", [vocabulary, width], reading]);
  for (let index = 0; index < blocks; index++) {
    const tensors = block.map(([name, ...rest]) => [`model.layers.${index}.${name}.weight`, ...rest]);
    shards[Math.floor(index / BLOCKS_PER_SHARD)].push(...tensors);
  }
  shards.at(-1).push(["model.norm.weight", [width], gains], ["lm_head.weight", [vocabulary, width], reading]);
  return shards;
}

const countOf = (dims) => dims.reduce((product, length) => product * length);

function writeShard(path, tensors) {
  const entries = { __metadata__: { format: "pt" } };
  let end = 0;
  for (const [name, dims] of tensors) {
    entries[name] = { dtype: "BF16", shape: dims, data_offsets: [end, end + 2 * countOf(dims)] };
    end += 2 * countOf(dims);
  }
  const text = JSON.stringify(entries);
  const header = text.padEnd(Math.ceil(text.length / 8) * 8);
  const file = openSync(path, "w");
  writeFileSync(file, BigUint64Array.of(BigInt(header.length)));
  writeFileSync(file, header);
  for (const [, dims, values] of tensors) {
    for (let left = countOf(dims); left > 0; left -= RUN_VALUES) {
      const length = Math.min(left, RUN_VALUES);
      const start = Math.floor(uniform() * (values.length - length));
      writeFileSync(file, values.subarray(start, start + length));
    }
  }
  closeSync(file);
}

/** Copies a tokenizer into `folder`, and returns how many tokens it has. */
async function copyTokenizer(name, folder) {
  const repository = await openRepository(name);
  for (const file of ["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]) {
    if (repository.files.has(file)) copyFileSync(await repository.fetch(file), join(folder, file));
  }
  const { model, added_tokens: added } = JSON.parse(readFileSync(join(folder, "tokenizer.json"), "utf8"));
  return Math.max(Object.keys(model.vocab).length, ...added.map(({ id }) => id + 1));
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    blocks: { type: "string" },
    written: { type: "string", default: "Infinity" },
    tokenizer: { type: "string", default: "HuggingFaceTB/SmolLM2-135M-Instruct" },
  },
});
const [name, folder] = positionals;
if (!SHAPES[name] || !folder) throw new Error(`Name a shape (${Object.keys(SHAPES).join(", ")}) and a folder.`);

mkdirSync(folder, { recursive: true });
const config = {
  architectures: ["LlamaForCausalLM"],
  model_type: "llama",
  ...SHAPES[name],
  num_hidden_layers: Number(options.blocks ?? SHAPES[name].num_hidden_layers),
  vocab_size: Math.max(SHAPES[name].vocab_size, await copyTokenizer(options.tokenizer, folder)),
  rms_norm_eps: 1e-5,
  tie_word_embeddings: false,
  torch_dtype: "bfloat16",
};
const shards = planShards(config);
const index = { metadata: { total_size: 0 }, weight_map: {} };
shards.forEach((tensors, shard) => {
  const file = `model-${[shard + 1, shards.length].map((n) => String(n).padStart(5, "0")).join("-of-")}.safetensors`;
  if (shard * BLOCKS_PER_SHARD < Number(options.written)) writeShard(join(folder, file), tensors);
  for (const [tensor, dims] of tensors) {
    index.weight_map[tensor] = file;
    index.metadata.total_size += 2 * countOf(dims);
  }
});
writeFileSync(join(folder, "model.safetensors.index.json"), JSON.stringify(index, null, 2));
writeFileSync(join(folder, "config.json"), JSON.stringify(config, null, 2));
