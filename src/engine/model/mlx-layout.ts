// MLX's converters rewrite a few families' tensors, whether or not they quantise, and leave no mark in config.json.

import { z } from "zod";
import type { Tensors } from "../graph/matrix.js";
import type { Checkpoint } from "./checkpoint.js";

const layers = z.object({ layer_types: z.array(z.string()).nullish() });
const schema = layers.extend({ text_config: layers.nullish() });

/** They drop the only axis of Apertus's, and move an axis of length 1 in Qwen3.5's. */
const RESHAPED = /\.(alpha_[pn]|conv1d\.weight)$/;
/** Qwen3.5 stores these gains less 1, and MLX adds that. */
const RAISED = /(^norm|\.(input|post_attention)_layernorm|\.[qk]_norm)\.weight$/;

/** The tensors as transformers stores them. */
export function undoMlxLayout(checkpoint: Checkpoint, family: string, config: object): Checkpoint {
  if (!/^(qwen3_5|apertus)/.test(family)) return checkpoint;
  // As for mlx-lm itself, the shape of a convolution tells which of the two layouts this is.
  const witnesses = family === "apertus" ? [] : firstConvolution(config);
  return {
    missingBytes: (names) => checkpoint.missingBytes([...names, ...witnesses]),
    async open(names, control) {
      const tensors = await checkpoint.open([...names, ...witnesses], control);
      const isRaised = witnesses.some((name) => tensors.shape(name).at(-1) === 1);
      return restored(tensors, isRaised);
    },
  };
}

function firstConvolution(config: object): string[] {
  const parsed = schema.safeParse(config).data;
  const layer = (parsed?.text_config ?? parsed)?.layer_types?.indexOf("linear_attention") ?? 0;
  return layer < 0 ? [] : [`layers.${layer}.linear_attn.conv1d.weight`];
}

function restored(tensors: Tensors, isRaised: boolean): Tensors {
  const squeezed = (shape: number[]) => String(shape.filter((length) => length !== 1));
  return {
    shape: tensors.shape,
    read(name, shape, rows) {
      const stored = tensors.shape(name);
      const isReshaped = RESHAPED.test(name) && squeezed(stored) === squeezed(shape);
      const values = tensors.read(name, isReshaped ? stored : shape, rows);
      return isRaised && RAISED.test(name) ? values.map((gain) => gain - 1) : values;
    },
  };
}
