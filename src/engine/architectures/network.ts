import { z } from "zod";
import type { Alias } from "../../formats/weights/tensor.js";
import type { Graph, Value } from "../graph/graph.js";
import type { TableRows } from "../graph/layers/embedding.js";

/** A model's computation, one block at a time, on values of the shape [tokens, width]. */
export interface Network {
  kind: "decoder" | "encoder";
  blocks: number;
  width: number;
  maxTokens: number;
  /** Its activations are known to overflow float16. */
  overflowsFloat16?: boolean;
  /** The names that a tensor may have in a checkpoint. */
  aliases(name: string): Alias[];
  /** Whether a linear module keeps this weight as [inputs, outputs]. */
  isTransposed?(name: string): boolean;
  embed(graph: Graph): Value;
  /**
   * `keep` picks the tokens whose output is wanted. The others then skip all that follows attention.
   * In `carried`, a block may leave values for later ones.
   */
  block(graph: Graph, x: Value, index: number, keep?: (x: Value) => Value, carried?: Record<string, Value>): Value;
  /** An encoder's norm after its last block, if it has one. */
  finish?(graph: Graph, x: Value): Value;
  /** A decoder's logits for a few tokens, from rows of its last block's output: [rows, tokens.length] in float32. */
  logits?(graph: Graph, x: Value, tokens: readonly number[]): Value;
  /** The same for `count` tokens from `first` on, in the graph's precision. Beyond the vocabulary they are far below the rest. */
  logitRange?(graph: Graph, x: Value, first: number, count: number): Value;
  /** How many tokens a decoder's head has. */
  vocabulary?: TableRows;
}

/** Validates `config.json` against the schema that it is given, and refuses the model otherwise. */
export type ConfigReader = <T>(schema: z.ZodType<T>) => T;
export type Architecture = (readConfig: ConfigReader) => Network;

export const size = z.int().positive();

/** The fields that most configurations of transformers spell alike. */
export const shapeSchema = z.object({
  vocab_size: size.nullable(),
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size.max(1024),
  num_attention_heads: size,
  max_position_embeddings: size,
});
