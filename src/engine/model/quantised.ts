import { z } from "zod";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import type { Network } from "../architectures/network.js";
import { type Checkpoint, openCheckpoint } from "./checkpoint.js";
import { parseConfig } from "./config.js";

const unquantised = z.null({ error: "Quantised checkpoints are not supported; name the original model" }).optional();

const schema = z.looseObject({
  text_config: z.looseObject({ quantization_config: unquantised }).nullish(),
  quantization_config: unquantised,
  // The spellings of MLX and of compressed-tensors.
  quantization: unquantised,
  compression_config: unquantised,
});

/** The weights beside a `config.json`, in whatever way that says they are stored. */
export async function openStoredWeights(
  repository: Repository,
  config: object,
  aliases: Network["aliases"],
  _control: Control,
): Promise<Checkpoint> {
  parseConfig(config, schema, `config.json of ${repository.source.name}`);
  return openCheckpoint(repository, aliases);
}
