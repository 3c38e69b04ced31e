import { z } from "zod";
import { LingrankError } from "../../errors.js";
import type { Quantisation } from "../../formats/weights/quantised/quantisation.js";
import { readSafetensorsArrays } from "../../formats/weights/safetensors.js";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import type { Network } from "../architectures/network.js";
import { type Checkpoint, openCheckpoint } from "./checkpoint.js";
import { parseConfig, readConfig } from "./config.js";
import { undoMlxLayout } from "./mlx-layout.js";
import { METHODS, type Method, oneOf } from "./quantisation-methods.js";

const section = z.looseObject({}).nullish();
type Settings = Record<string, unknown>;

const configSchema = z.object({
  model_type: z.string(),
  model_file: z.null({ error: "Such an MLX model has code of its own, which is never run" }).optional(),
  text_config: z.object({ quantization_config: section }).nullish(),
  quantization_config: section,
  // The spellings of MLX and of early compressed-tensors.
  quantization: section,
  compression_config: section,
});

/** Older tools leave config.json as it was, and write a file of their own. */
const OWN_FILES = { "hf_quant_config.json": "modelopt", "quantize_config.json": "gptq", "quant_config.json": "awq" };

/** Where a method changes more of a family than the values in its matrices. */
function obstacle(method: Method, family: string): string | undefined {
  if (family === "gpt2") return "its matrices are transposed when quantised";
  if (family === "bloom" && method === "awq") return "its activations get scales of their own";
  if (family === "gpt_oss" && method === "modelopt") return "its experts are packed along their columns";
  if (family.startsWith("qwen4") && method === "mlx") return "converters disagree on its norms";
  if (family !== "gpt_oss" && method === "mxfp4") return "only gpt-oss's layout is known";
  return undefined;
}

/** The weights beside a `config.json`, in whatever way that says they are stored. */
export async function openStoredWeights(
  repository: Repository,
  config: object,
  aliases: Network["aliases"],
  control: Control,
): Promise<Checkpoint> {
  const model = repository.source.name;
  const parsed = parseConfig(config, configSchema, `config.json of ${model}`);
  const family = parsed.model_type;
  const found = await findSettings(repository, parsed, control);
  if (!found) return undoMlxLayout(openCheckpoint(repository, aliases), family, config);

  const { settings, file } = found;
  const quantisation = parseSettings(settings, family, `the quantisation in ${file} of ${model}`);
  // AutoGPTQ names its file after its settings.
  const stems = ["model", settings.model_file_base_name].filter((stem) => typeof stem === "string");
  const formats = [...new Set(stems)].map((stem) => ({ file: `${stem}.safetensors`, read: readSafetensorsArrays }));
  return undoMlxLayout(openCheckpoint(repository, aliases, formats, quantisation), family, config);
}

async function findSettings(repository: Repository, config: z.infer<typeof configSchema>, control: Control) {
  const within = (file: string, stated: Settings, method: string | undefined) => {
    // ModelOpt nests its settings.
    const settings: Settings = { quant_method: method, ...stated, ...section.safeParse(stated.quantization).data };
    return { file, settings };
  };
  if (config.quantization) return within("config.json", config.quantization, impliedMethod(config.quantization));
  const stated = config.quantization_config ?? config.text_config?.quantization_config ?? config.compression_config;
  if (stated) return within("config.json", stated, impliedMethod(stated));
  for (const [file, method] of Object.entries(OWN_FILES)) {
    if (!repository.files.has(file)) continue;
    return within(file, await readConfig(repository, file, z.looseObject({}), control), method);
  }
  return undefined;
}

/** For settings without a `quant_method`. */
function impliedMethod(settings: Settings): Method | undefined {
  if ("load_in_8bit" in settings) return "bitsandbytes";
  if ("quant_algo" in settings || "producer" in settings) return "modelopt";
  return "bits" in settings ? "mlx" : undefined;
}

const methodSchema = z.object({ quant_method: oneOf(Object.keys(METHODS) as Method[]) });

function parseSettings(settings: Settings, family: string, where: string): Quantisation {
  try {
    const method = parseConfig(settings, methodSchema, where).quant_method;
    const reason = obstacle(method, family);
    if (!reason) return parseConfig<Quantisation>(settings, METHODS[method], where);
    const message = `Cannot run ${where}: ${method} is not read for ${family}, because ${reason}.`;
    throw new LingrankError("unsupported-model", message);
  } catch (cause) {
    if (!(cause instanceof LingrankError)) throw cause;
    const advice = "Name the model that it was made from, or a copy that is quantised in another way.";
    throw new LingrankError(cause.code, `${cause.message} ${advice}`, { cause });
  }
}
