// Qwen 4 hashes the last few tokens to rows of a table of some 100 GB, which stays in the checkpoint.

import { z } from "zod";
import type { Graph, Value } from "../graph/graph.js";
import type { Tensors } from "../graph/matrix.js";
import { type Batch, mapTokens } from "../runtime/batch.js";
import { refuse } from "./fields.js";
import { size } from "./network.js";

const token = z.int().nonnegative();

export const ngramFields = z.object({
  /** The blocks that have a table, counted from 1. */
  ple_layer_ids: z
    .array(size)
    .nullish()
    .transform((ids) => [...new Set(ids)].sort((a, b) => a - b)),
  ple_embed_dim: size.nullish(),
  ngram_size: size.min(2).max(16).default(3),
  heads_per_ngram: size.max(256).default(8),
  ngram_vocab_size_base: size.max(2 ** 32).default(20_000_000),
  make_ngram_vocab_size_divisible_by: size.default(128),
  split_ngram_parts: size.max(4096).default(512),
  seed: token.default(1234),
  eos_token_id: z
    .union([token, z.array(token)])
    .nullish()
    .transform((ids) => [ids].flat()[0]),
});
type Config = z.infer<typeof ngramFields> & { hidden_size: number; vocab_size: number | null };

export function checkNgrams(config: Config, context: z.RefinementCtx): void {
  if (config.ple_layer_ids.length === 0) return;
  if (typeof config.eos_token_id !== "number") refuse(context, "eos_token_id", "N-gram embeddings need it");
  if (config.vocab_size === null) refuse(context, "ple_layer_ids", "Merge the adapter into its base model first");
}

/** For each token, one row from each head's part of the table, side by side. `table` counts the model's tables. */
export function ngramEmbeddings(graph: Graph, config: Config, name: string, table: number): Value {
  const heads = (config.ngram_size - 1) * config.heads_per_ngram;
  const sizes = primesFrom(config.ngram_vocab_size_base, (table + 1) * heads).slice(-heads);
  const starts = [0];
  for (const size of sizes) starts.push(starts.at(-1)! + size);
  const multiple = config.make_ngram_vocab_size_divisible_by;
  const rows = Math.ceil(starts.at(-1)! / multiple) * multiple;
  const shardRows = Math.ceil(rows / config.split_ngram_parts);
  const shards = Array.from({ length: Math.ceil(rows / shardRows) }, (_, shard) => `${name}.shard_${shard}.weight`);
  const width = (config.ple_embed_dim ?? config.hidden_size) / heads;
  const hash = hasher(config, table);

  function read(batch: Batch, tensors: Tensors) {
    const data = new Float32Array(batch.tokens * heads * width);
    sizes.forEach((size, head) => {
      const length = 2 + Math.floor(head / config.heads_per_ngram);
      mapTokens(batch, (sequence, position) => Number(hash(sequence, position, length) % BigInt(size))).forEach(
        (place, at) => {
          const row = starts[head]! + place;
          const shard = Math.floor(row / shardRows);
          const shape = [Math.min(shardRows, rows - shard * shardRows), width];
          data.set(tensors.read(shards[shard]!, shape, [row % shardRows]), (at * heads + head) * width);
        },
      );
    });
    return { data, dims: [batch.tokens, heads * width] };
  }
  return graph.cast(graph.feed(name, "float32", 2, read, shards), graph.float);
}

/** Hashes the `length` tokens that end at a position. An end token stands in for all that precedes one, or the text. */
function hasher({ vocab_size, ngram_size, seed, eos_token_id }: Config, table: number) {
  const bound = (2n ** 63n - 1n) / BigInt(vocab_size!) / 2n;
  const factors = Array.from(
    { length: ngram_size },
    (_, back) => 2n * (splitMix(seed + 10_007 * table, back + 2) % bound) + 1n,
  );
  return (sequence: number[], position: number, length: number): bigint => {
    let [mixed, ended] = [0n, false];
    for (let back = 0; back < length; back++) {
      const id = ended ? eos_token_id! : (sequence[position - back] ?? eos_token_id!);
      mixed ^= BigInt(id) * factors[back]!;
      ended = back > 0 && id === eos_token_id;
    }
    return mixed;
  };
}

/** The `step`th number of the SplitMix64 generator. */
function splitMix(seed: number, step: number): bigint {
  let value = BigInt.asUintN(64, BigInt(seed) + 0x9e3779b97f4a7c15n * BigInt(step));
  value = BigInt.asUintN(64, (value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
  value = BigInt.asUintN(64, (value ^ (value >> 27n)) * 0x94d049bb133111ebn);
  return value ^ (value >> 31n);
}

function primesFrom(least: number, count: number): number[] {
  const primes: number[] = [];
  for (let candidate = Math.max(2, least); primes.length < count; candidate++) {
    let divisor = 2;
    while (divisor * divisor <= candidate && candidate % divisor !== 0) divisor++;
    if (divisor * divisor > candidate) primes.push(candidate);
  }
  return primes;
}
