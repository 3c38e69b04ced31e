// MLX's converters rewrite a few families' tensors, whether or not they quantise, and leave no mark in config.json.

import { z } from "zod";
import type { Tensors } from "../graph/matrix.js";
import type { Checkpoint } from "./checkpoint.js";

const layers = z.object({ layer_types: z.array(z.string()).nullish() });
const schema = layers.extend({ model_type: z.string(), text_config: layers.nullish() });

/** They drop the only axis of Apertus's, and move an axis of length 1 in Qwen3.5's. */
const RESHAPED = /\.(alpha_[pn]|conv1d\.weight)$/;
/** Qwen3.5 stores these gains less 1, and MLX adds that. */
const RAISED = /(^norm|\.(input|post_attention)_layernorm|\.[qk]_norm)\.weight$/;

/** The tensors as transformers stores them. */
export function undoMlxLayout(checkpoint: Checkpoint, config: object): Checkpoint {
  const { model_type: family, text_config: text, layer_types: own } = schema.parse(config);
  if (!/^(qwen3_5|apertus)/.test(family)) return checkpoint;
  // As for mlx-lm itself, the shape of a convolution tells which of the two layouts this is.
  const layer = family === "apertus" ? -1 : ((text?.layer_types ?? own)?.indexOf("linear_attention") ?? 0);
  const witnesses = layer < 0 ? [] : [`layers.${layer}.linear_attn.conv1d.weight`];
  return {
    missingBytes: (names) => checkpoint.missingBytes([...names, ...witnesses]),
    async open(names, control) {
      const tensors = await checkpoint.open([...names, ...witnesses], control);
      return restored(
        tensors,
        witnesses.some((name) => tensors.shape(name).at(-1) === 1),
      );
    },
  };
}

function restored(tensors: Tensors, isRaised: boolean): Tensors {
  const squeezed = (shape: number[]) => String(shape.filter((length) => length !== 1));
  return {
    shape: tensors.shape,
    read(name, shape, rows) {
      const stored = tensors.shape(name);
      const values = tensors.read(
        name,
        RESHAPED.test(name) && squeezed(stored) === squeezed(shape) ? stored : shape,
        rows,
      );
      return isRaised && RAISED.test(name) ? values.map((gain) => gain - 1) : values;
    },
  };
}
