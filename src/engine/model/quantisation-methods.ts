// What each method writes into a configuration. A setting that would change the weights and is not read is refused.

import { z } from "zod";
import { awq } from "../../formats/weights/quantised/awq.js";
import { bitsandbytes4, bitsandbytes8 } from "../../formats/weights/quantised/bitsandbytes.js";
import { compressedTensors } from "../../formats/weights/quantised/compressed-tensors.js";
import { gptq } from "../../formats/weights/quantised/gptq.js";
import { mlx } from "../../formats/weights/quantised/mlx.js";
import { mxfp4 } from "../../formats/weights/quantised/mxfp4.js";
import type { Quantisation } from "../../formats/weights/quantised/quantisation.js";
import { FP8, scaled } from "../../formats/weights/quantised/scaled.js";
import { only } from "../architectures/fields.js";
import { size } from "../architectures/network.js";

export const oneOf = <const T extends string | number>(values: readonly T[]) =>
  z.literal(values, { error: `Only ${values.join(", ")} ${values.length > 1 ? "are" : "is"} implemented` });
const anyCase = (values: string[]) => z.string().toLowerCase().pipe(oneOf(values)).nullish();
const absent = (what: string) => z.null({ error: `${what} not implemented` }).optional();

/** -1 makes a whole row one group. */
const groupSize = z.int().nullish();
const given = (values: (number | null | undefined)[]) => [...new Set(values)].filter((n): n is number => (n ?? 0) > 0);

const fp8Schema = z
  .object({
    weight_block_size: z.array(size).nullish(),
    expert_dtype: only("fp8"),
    weight_scale_semantics: absent("GPTQModel's FP8 is"),
  })
  .transform((config) => scaled(FP8, config.weight_block_size ?? []));

const algorithm = oneOf([
  ...["FP8", "FP8_PER_CHANNEL_PER_TOKEN", "FP8_PB_WO", "MXFP8", "W8A16"],
  ...["NVFP4", "W4A16_NVFP4", "W4A8_NVFP4_FP8", "MXFP4", "W4A16_MXFP4", "W4A8_MXFP4_FP8"],
  "MIXED_PRECISION",
]);
const modeloptLayer = z.object({ quant_algo: algorithm.nullish(), group_size: groupSize });
/** The blocks of NVFP4, of the MX types and of FP8, which not every export states. */
const MODELOPT_BLOCKS = [16, 32, 128];

const modeloptSchema = modeloptLayer
  .extend({ quantized_layers: z.record(z.string(), modeloptLayer).nullish() })
  .transform((config) => {
    const sizes = [config, ...Object.values(config.quantized_layers ?? {})].map((layer) => layer.group_size);
    return scaled([...FP8, "I8", "U8"], given([...sizes, ...MODELOPT_BLOCKS]));
  });

/** GPTQModel's settings for single modules, by pattern. */
const overrides = <T>(bits: z.ZodType<T>) =>
  z
    .record(z.string(), z.object({ bits: bits.optional(), group_size: groupSize }).nullable())
    .nullish()
    .transform((patterns) => Object.values(patterns ?? {}).flatMap((override) => override ?? []));
const packedFields = { group_size: groupSize, pack_dtype: only("int32"), rotation: absent("Online rotations are") };
const groupSizes = (modules: { group_size?: number | null | undefined }[]) => given(modules.map((m) => m.group_size));

const gptqBits = oneOf([2, 3, 4, 8]);
const gptqFormat = anyCase(["gptq", "gptq_v2"]);
const gptqSchema = z
  .object({
    ...packedFields,
    bits: gptqBits,
    desc_act: z.boolean().nullish(),
    checkpoint_format: gptqFormat,
    format: gptqFormat,
    is_marlin_format: only(false),
    dynamic: overrides(gptqBits),
  })
  .transform((config) =>
    gptq({
      bitWidths: given([config, ...config.dynamic].map(({ bits }) => bits)),
      blockLengths: groupSizes([config, ...config.dynamic]),
      reordered: config.desc_act ?? false,
      version: (config.checkpoint_format ?? config.format) === "gptq_v2" ? 2 : 1,
    }),
  );

const gemm = anyCase(["gemm"]);
const awqSchema = z
  .object({
    ...packedFields,
    bits: only(4),
    version: gemm,
    format: gemm,
    checkpoint_format: gemm,
    backend: z
      .string()
      .refine((name) => name !== "llm-awq", "Its packing is not implemented")
      .nullish(),
    dynamic: overrides(only(4)),
    // AutoAWQ's own file.
    w_bit: only(4),
    q_group_size: groupSize,
  })
  .transform((config) => awq(groupSizes([config, ...config.dynamic, { group_size: config.q_group_size }])));

const compressedFormat = oneOf([
  ...["pack", "int", "float", "naive", "nvfp4-pack", "mxfp4-pack", "mxfp8"].map((kind) => `${kind}-quantized`),
  "mixed-precision",
  "dense",
]);
const compressedWeights = z.object({
  // Other widths have been packed in two ways.
  num_bits: oneOf([2, 4, 8]).default(8),
  type: anyCase(["int", "float"]),
  strategy: anyCase(["tensor", "channel", "group", "tensor_group", "block"]),
  symmetric: z.boolean().default(true),
  group_size: groupSize,
  block_structure: z.preprocess(
    (block) => (typeof block === "string" ? block.split("x").map(Number) : block),
    z.array(size).nullish(),
  ),
  actorder: z
    .unknown()
    .transform((order) => order === true || order === "group" || order === "dynamic")
    .default(false),
});
const compressedGroup = z.object({ weights: compressedWeights.nullish(), format: compressedFormat.nullish() });
const fusedTransform = z.object({
  location: z.literal(["weight_input", "weight_output"], { error: "Online transforms are not implemented" }),
});

const compressedSchema = z
  .object({
    config_groups: z.record(z.string(), compressedGroup).nullish(),
    format: compressedFormat.nullish(),
    sparsity_config: z.object({ format: only("dense") }).nullish(),
    transform_config: z
      .object({ config_groups: z.record(z.string(), z.object({ apply: z.array(fusedTransform) })).nullish() })
      .nullish(),
  })
  .transform(({ config_groups: groups, format }, context) => {
    const quantised = Object.values(groups ?? {}).filter(({ weights }) => weights);
    const schemes = quantised.map(({ weights }) => weights!);
    if (quantised.some((group) => (group.format ?? format) === "dense")) {
      const message = "Such weights were saved before they were rounded";
      context.addIssue({ code: "custom", path: ["format"], input: "dense", message });
    }
    return compressedTensors({
      bitWidths: given(schemes.map((scheme) => scheme.num_bits)),
      blockLengths: given(schemes.flatMap((scheme) => [scheme.group_size, ...(scheme.block_structure ?? [])])),
      asymmetric: schemes.every((scheme) => !scheme.symmetric),
      reordered: schemes.every((scheme) => scheme.actorder),
    });
  });

const bitsandbytesSchema = z
  .object({ load_in_4bit: z.boolean().nullish(), load_in_8bit: z.boolean() })
  .transform((config) => (config.load_in_4bit ? bitsandbytes4 : bitsandbytes8));

const mlxPacking = z.object({
  bits: oneOf([2, 3, 4, 5, 6, 8]),
  group_size: size,
  mode: oneOf(["affine", "mxfp4", "mxfp8", "nvfp4"]).nullish(),
  global_scale: only(false),
});

/** Any other field that is an object is a module with a packing of its own. */
const mlxSchema = mlxPacking
  .catchall(z.preprocess((value) => (typeof value === "object" ? value : null), mlxPacking.nullable()))
  .transform((config) => mlx((module) => config[module] ?? config));

/** By `quant_method`. MLX writes none. */
export const METHODS = {
  fp8: fp8Schema,
  fbgemm_fp8: fp8Schema,
  modelopt: modeloptSchema,
  awq: awqSchema,
  gptq: gptqSchema,
  "compressed-tensors": compressedSchema,
  bitsandbytes: bitsandbytesSchema,
  mxfp4: z.object({}).transform(() => mxfp4),
  mlx: mlxSchema,
} satisfies Record<string, z.ZodType<Quantisation>>;
export type Method = keyof typeof METHODS;
