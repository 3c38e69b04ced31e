import { z } from "zod";
import { LingrankError } from "../../errors.js";
import { openPinned, type PinnedModel, type Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import type { ModelSource } from "../../record/engine.js";
import { ARCHITECTURES } from "../architectures/index.js";
import type { Network } from "../architectures/network.js";
import { type Adapter, adaptCheckpoint } from "./adapter/checkpoint.js";
import { ADAPTER_CONFIG, adapterSchema } from "./adapter/config.js";
import type { Checkpoint } from "./checkpoint.js";
import { parseConfig, readConfig } from "./config.js";
import { openGguf } from "./gguf/open.js";
import { openStoredWeights } from "./quantised.js";
import { loadTokenizer, tokenizerFile } from "./tokenizer.js";

export interface Model extends Network {
  /** An adapter's revision is its own and its base model's, joined by `+`. */
  source: ModelSource;
  /** Its `model_type`. */
  family: string;
  /** Where its tokenizer is. */
  repository: Repository;
  checkpoint: Checkpoint;
  /** The URLs of the code that is particular to this model, for `codeHash`. */
  modules: string[];
  /** No fewer than the tokens in a decoder's head. */
  mostTokens(control: Control): Promise<number>;
}

const headSchema = z.looseObject({ model_type: z.string(), text_config: z.looseObject({}).nullish() });
type Config = z.infer<typeof headSchema>;

/** Reads only the configuration, so a model that cannot be run is refused before its weights are downloaded. */
export async function openModel(model: string | ModelSource, control: Control = {}): Promise<Model> {
  const pinned = await openPinned(model, control);
  const { repository } = pinned;
  if (repository.ggufParts) {
    const { config, checkpoint, tokenizer } = await openGguf(repository, repository.ggufParts, control);
    return { ...describeNetwork(repository, config, "the header"), repository: tokenizer, checkpoint };
  }
  if (!repository.files.has(ADAPTER_CONFIG))
    return describeModel(repository, await readHead(repository, control), control);
  const config = await readConfig(repository, ADAPTER_CONFIG, adapterSchema, control);
  return adaptModel({ repository, config }, pinned, control);
}

function readHead(repository: Repository, control: Control): Promise<Config> {
  if (!repository.ggufParts) return readConfig(repository, "config.json", headSchema, control);
  const message = `An adapter cannot be applied to ${repository.source.name}. In ${ADAPTER_CONFIG}, name the original model.`;
  throw new LingrankError("unsupported-model", message);
}

async function describeModel(repository: Repository, config: Config, control: Control): Promise<Model> {
  const network = describeNetwork(repository, config, "config.json");
  return { ...network, repository, checkpoint: await openStoredWeights(repository, config, network.aliases, control) };
}

/** `origin` is where the configuration was found. */
function describeNetwork({ source }: Repository, config: Config, origin: string) {
  const family = ARCHITECTURES.get(config.model_type);
  if (!family) {
    const known = [...ARCHITECTURES.keys()].join(", ");
    throw new LingrankError(
      "unsupported-model",
      `${source.name} has the architecture "${config.model_type}", which lingrank cannot run. It runs: ${known}.`,
    );
  }
  const network = family.architecture((schema) => parseConfig(config, schema, `${origin} of ${source.name}`));
  return {
    ...network,
    source,
    family: config.model_type,
    modules: [family.module],
    mostTokens: async () => network.vocabulary!,
  };
}

/** Embeddings that have grown are padded to a round number of rows. */
const MOST_PADDING = 1024;

async function adaptModel(adapter: Adapter, pinned: PinnedModel, control: Control): Promise<Model> {
  const own = adapter.repository;
  if (own.files.has("modules.json")) {
    const message = `${own.source.name} is an adapter for sentence-transformers. Merge it into its base model first.`;
    throw new LingrankError("unsupported-model", message);
  }
  const { lender: repository, source } = await openBase(adapter, pinned);
  const config = await readHead(repository, control);
  // An adapter may have added tokens, which no configuration records.
  const base = await describeModel(
    repository,
    {
      ...config,
      vocab_size: null,
      text_config: config.text_config && { ...config.text_config, vocab_size: null },
    },
    control,
  );
  const hasTokenizer = own.has("tokenizer.json") || tokenizerFile(own);
  return {
    ...base,
    source,
    repository: hasTokenizer ? own : repository,
    async mostTokens(control) {
      const tokenizerSize = hasTokenizer ? (await loadTokenizer(own, control)).size : 0;
      return Math.max(describeNetwork(repository, config, "config.json").vocabulary!, tokenizerSize) + MOST_PADDING;
    },
    checkpoint: adaptCheckpoint(base.checkpoint, adapter, base),
  };
}

async function openBase({ repository, config }: Adapter, { borrow }: PinnedModel) {
  try {
    return await borrow(config.base_model_name_or_path, config.revision);
  } catch (cause) {
    if (!(cause instanceof LingrankError)) throw cause;
    const field = `base_model_name_or_path in ${ADAPTER_CONFIG} of ${repository.source.name}`;
    throw new LingrankError(cause.code, `Cannot open the base model, named by ${field}. ${cause.message}`, { cause });
  }
}
