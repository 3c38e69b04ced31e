import { blockTensor } from "./blocks.js";
import { bytesOf, LEVELS, numbersOf } from "./numbers.js";
import type { Quantisation } from "./quantisation.js";

const BLOCK = 32;

/** gpt-oss's `X_blocks` and `X_scales`. The tensor is `X_blocks`, as [experts, outputs, inputs]: `X` transposed. */
export const mxfp4: Quantisation = {
  parts: ["scales"],
  open(parts) {
    const codes = parts.need("weight", ["U8"], [undefined, undefined, undefined, BLOCK / 2]);
    const [experts, outputs, blocks] = codes.shape as [number, number, number];
    return blockTensor(parts, {
      shape: [experts, outputs, blocks * BLOCK],
      bits: 4,
      levels: LEVELS.F4_E2M1,
      codes: (rows) => bytesOf(codes, rows),
      scales: numbersOf(parts.need("scales", ["U8", "F8_E8M0"], [experts, outputs, blocks]), "F8_E8M0"),
      blockLengths: [BLOCK],
    });
  },
};
