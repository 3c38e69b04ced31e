import { z } from "zod";
import type { Control } from "../control.js";
import { LingrankError } from "../errors.js";
import { openRepository, type Repository, reopenRepository } from "../hub/repository.js";
import type { ModelSource } from "../record/engine.js";
import { ARCHITECTURES } from "./architectures/index.js";
import type { Network } from "./architectures/network.js";
import { type Checkpoint, openCheckpoint } from "./checkpoint.js";
import { parseConfig, readConfig } from "./config.js";

export interface Model extends Network {
  source: ModelSource;
  /** Its `model_type`. */
  family: string;
  repository: Repository;
  checkpoint: Checkpoint;
}

const headSchema = z.looseObject({
  model_type: z.string(),
  quantization_config: z.null({ error: "Quantised checkpoints are not supported; name the original model" }).optional(),
});

/** Reads only the configuration, so a model that cannot be run is refused before its weights are downloaded. */
export async function openModel(model: string | ModelSource, control: Control = {}): Promise<Model> {
  const repository = await (typeof model === "string"
    ? openRepository(model, control)
    : reopenRepository(model, control));
  const { source } = repository;
  const config = await readConfig(repository, "config.json", headSchema, control);
  const architecture = ARCHITECTURES.get(config.model_type);
  if (!architecture) {
    const known = [...ARCHITECTURES.keys()].join(", ");
    throw new LingrankError(
      "unsupported-model",
      `${source.name} has the architecture "${config.model_type}", which lingrank cannot run. It runs: ${known}.`,
    );
  }
  const network = architecture((schema) => parseConfig(config, schema, `config.json of ${source.name}`));
  const checkpoint = openCheckpoint(repository, network.spellings);
  return { ...network, source, family: config.model_type, repository, checkpoint };
}
