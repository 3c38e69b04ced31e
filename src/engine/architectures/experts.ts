import { z } from "zod";
import { type Alias, type Tensor, withPrefix } from "../../formats/weights/tensor.js";
import { projection, takeRuns } from "../graph/layers/linear.js";
import { type Experts, runExperts } from "../graph/layers/mlp.js";
import type { DecoderBlock } from "./decoder.js";
import { refuse } from "./fields.js";
import { gatedMlp, type LlamaConfig } from "./llama.js";
import { size } from "./network.js";

const count = size.max(4096).nullish();

/** transformers takes either name for the number of experts. */
export const expertFields = z.object({ num_experts: count, num_local_experts: count, num_experts_per_tok: size });
type ExpertConfig = z.infer<typeof expertFields>;

/** The default goes under `num_local_experts`. */
const expertCount = (config: ExpertConfig) => config.num_experts ?? config.num_local_experts ?? 0;

export function checkExperts(config: ExpertConfig, context: z.RefinementCtx): void {
  if (config.num_experts_per_tok > expertCount(config)) {
    refuse(context, "num_experts_per_tok", `There are only ${expertCount(config)} experts`);
  }
}

/** The experts of the block `at`, each `inner` wide. Whatever the family, their names are those of Qwen's. */
export function expertsOf(config: LlamaConfig & ExpertConfig, at: string, inner = config.intermediate_size): Experts {
  const length = expertCount(config);
  return {
    router: projection(`${at}.mlp.gate`, config.hidden_size, length, config.mlp_bias ?? false),
    experts: Array.from({ length }, (_, expert) => gatedMlp(config, `${at}.mlp.experts.${expert}`, inner)),
    chosen: config.num_experts_per_tok,
    softmaxOver: "chosen",
  };
}

export const withExperts = (experts: Experts): Partial<DecoderBlock> => ({
  feedForward: (graph, x) => runExperts(graph, x, experts),
});

/** One of an expert's tensors. */
export interface ExpertTensor {
  expert: number;
  part: "gate" | "up" | "down";
  leaf: "weight" | "bias";
}

/** How a family names what Qwen has under `mlp.`. */
export interface ExpertLayout {
  /** What stands in the place of that. */
  homes: string[];
  routers: string[];
  /** Places of the family's own, which are tried first. */
  places?(tensor: ExpertTensor): Alias[];
}

const MLP_TENSOR = /^(layers\.\d+\.)mlp\.(?:gate|experts\.(\d+)\.(gate|up|down)_proj)\.(weight|bias)$/;

/** For `alsoStoredAs`. transformers may save a block's experts as one tensor, and MLX always does. */
export function expertAliases(
  { homes, routers, places = fusedPlaces }: ExpertLayout = { homes: ["mlp."], routers: [] },
) {
  return (name: string): Alias[] => {
    const [, block, number, part, leaf] = MLP_TENSOR.exec(name) ?? [];
    if (!block) return [];
    const tensor = { expert: Number(number), part, leaf } as ExpertTensor;
    const stacks = ["switch_mlp", "experts", "experts.switch_glu"];
    const inHome = part
      ? [
          `experts.${number}.${part}_proj.${leaf}`,
          ...places(tensor),
          ...stacks.map((stack) => stacked(`${stack}.${part}_proj.${leaf}`, tensor)),
        ]
      : routers.map((router) => `${router}.${leaf}`);
    return homes.flatMap((home) => inHome.map((alias) => withPrefix(block + home, alias)));
  };
}

export const fusedPlaces = (tensor: ExpertTensor, names = ["experts.gate_up_proj", "experts.down_proj"]): Alias[] => [
  tensor.part === "down" ? stacked(names[1]!, tensor) : stacked(names[0]!, tensor, halfOf(tensor, "halves")),
];

/** An expert's slice of the tensor `name`, as `view` then sees it. */
export function stacked(name: string, { expert }: ExpertTensor, view = (slice: Tensor) => slice): Alias {
  return {
    name,
    // A tensor with too few experts is left whole, and so is refused for its shape.
    take: (whole) =>
      expert < whole.shape[0]! ? view({ shape: whole.shape.slice(1), read: () => whole.read([expert]) }) : whole,
  };
}

/** The gate's or the up projection's rows, of a tensor that holds both. */
export const halfOf =
  ({ part }: ExpertTensor, order: "halves" | "interleaved") =>
  ({ shape: [rows = 0, ...rest], read }: Tensor): Tensor => {
    const size = order === "halves" ? rows / 2 : 1;
    const run = { first: part === "up" ? size : 0, size, period: 2 * size };
    return { shape: [rows / 2, ...rest], read: () => takeRuns(read(), run, rest[0] ?? 1) };
  };
