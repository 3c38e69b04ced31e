import { z } from "zod";
import { LingrankError } from "../../errors.js";
import type { Control } from "../../options.js";
import { projection, unquantisedLinear } from "../graph/layers/linear.js";
import { unitLength } from "../graph/layers/norm.js";
import { firstTokens, meanOfTokens } from "../graph/layers/tokens.js";
import { readConfig } from "../model/config.js";
import type { Model } from "../model/model.js";
import { blockSteps, type Program, type Step } from "./program.js";

const lastWord = z.string().transform((name) => name.split(".").at(-1)!);

const modulesSchema = z.array(
  z.object({ path: z.string(), type: lastWord.pipe(z.enum(["Transformer", "Pooling", "Dense", "Normalize"])) }),
);

const unused = z.literal(false).optional();
/** sentence-transformers once had a flag for each mode, and now names it. */
const poolingSchema = z
  .object({
    pooling_mode: z.enum(["cls", "mean"]).optional(),
    pooling_mode_cls_token: z.boolean().optional(),
    pooling_mode_mean_tokens: z.boolean().optional(),
    pooling_mode_max_tokens: unused,
    pooling_mode_mean_sqrt_len_tokens: unused,
    pooling_mode_weightedmean_tokens: unused,
    pooling_mode_lasttoken: unused,
  })
  .refine((modes) => !(modes.pooling_mode_cls_token && modes.pooling_mode_mean_tokens), "Only one mode is supported")
  .transform((modes) => modes.pooling_mode ?? (modes.pooling_mode_cls_token ? "cls" : "mean"));

const denseSchema = z.object({
  in_features: z.int().positive(),
  out_features: z.int().positive(),
  bias: z.boolean().default(true),
  activation_function: lastWord.pipe(z.enum(["Tanh", "Identity"])).default("Tanh"),
  use_residual: unused,
});

const inputSchema = z.object({
  max_seq_length: z.int().positive().nullish(),
  model_max_length: z.number().positive().nullish(),
  do_lower_case: z.boolean().default(false),
  default_prompt_name: z.null().optional(),
});

interface SentenceEncoder {
  /** Gives each text's vector, at length 1. */
  program: Program;
  maxTokens: number;
  lowerCase: boolean;
}

/** Follows the model's sentence-transformers modules. Like that library, it takes the mean where there are none. */
export async function sentenceEncoder(model: Model, control: Control): Promise<SentenceEncoder> {
  const { repository, kind, source } = model;
  if (kind !== "encoder") {
    throw new LingrankError(
      "unsupported-model",
      `${source.name} is a decoder. An embedding metric needs a BERT or XLM-R model.`,
    );
  }
  const read = <T>(path: string, schema: z.ZodType<T>) => readConfig(repository, path, schema, control);
  const readIfThere = <T>(path: string, schema: z.ZodType<T>) =>
    repository.has(path) ? read(path, schema) : undefined;

  const modules = (await readIfThere("modules.json", modulesSchema)) ?? [];
  const poolingPath = modules.find(({ type }) => type === "Pooling")?.path;
  const pooling = poolingPath ? await read(`${poolingPath}/config.json`, poolingSchema) : "mean";
  const steps = blockSteps(model, model.blocks, pooling === "cls" ? firstTokens : undefined);
  steps.push((graph, { x }) => {
    const states = graph.cast(model.finish?.(graph, x!) ?? x!, "float32");
    return { output: pooling === "cls" ? states : meanOfTokens(graph, states) };
  });

  let { width } = model;
  for (const { type, path } of modules) {
    if (type === "Normalize") steps.push(normalise(width));
    if (type !== "Dense") continue;
    const config = await read(`${path}/config.json`, denseSchema);
    steps.push(dense(path, config));
    width = config.out_features;
  }
  steps.push(normalise(width));

  await readIfThere("config_sentence_transformers.json", inputSchema);
  const input = await readIfThere("sentence_bert_config.json", inputSchema);
  const limit = input?.max_seq_length ?? (await readIfThere("tokenizer_config.json", inputSchema))?.model_max_length;
  return {
    program: { model, name: "sentence", steps },
    maxTokens: Math.min(limit ?? Infinity, model.maxTokens),
    lowerCase: input?.do_lower_case ?? false,
  };
}

function normalise(width: number): Step {
  return (graph, { output }) => ({ output: unitLength(graph, output!, width) });
}

function dense(folder: string, config: z.infer<typeof denseSchema>): Step {
  const weights = projection(`${folder}/linear`, config.in_features, config.out_features, config.bias);
  return (graph, { output }) => {
    const projected = unquantisedLinear(graph, output!, weights);
    return { output: config.activation_function === "Tanh" ? graph.op("Tanh", [projected]) : projected };
  };
}
