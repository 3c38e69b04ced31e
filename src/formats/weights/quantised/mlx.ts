import { blockTensor, widened } from "./blocks.js";
import { bytesOf, LEVELS, numbersOf } from "./numbers.js";
import { FLOATS, type Quantisation } from "./quantisation.js";

interface Packing {
  bits: number;
  group_size: number;
}

/** The modes with a byte for a scale, by bits and group size: mxfp4, mxfp8 and nvfp4. */
const FLOAT_MODES = new Map([
  ["4,32", { levels: LEVELS.F4_E2M1, scaleType: "F8_E8M0" as const }],
  ["8,32", { levels: LEVELS.F8_E4M3, scaleType: "F8_E8M0" as const }],
  ["4,16", { levels: LEVELS.F4_E2M1, scaleType: "F8_E4M3" as const }],
]);

export const mlx = (packingOf: (module: string) => Packing): Quantisation => ({
  parts: ["scales", "biases", "global_scale"],
  open(parts) {
    if (parts.find("global_scale")) throw parts.fault("is not implemented", "global_scale");
    const { bits, group_size: groupSize } = packingOf(parts.name.replace(/\.weight$/, ""));
    const codes = parts.need("weight", ["U32"]);
    const groups = [...codes.shape.slice(0, -1), (32 * codes.shape.at(-1)!) / (bits * groupSize)];
    const mode = parts.need("scales").type === "U8" ? FLOAT_MODES.get(`${bits},${groupSize}`) : undefined;
    return blockTensor(parts, {
      shape: widened(groups, groupSize),
      bits,
      levels: mode?.levels ?? LEVELS.U8,
      codes: (rows) => bytesOf(codes, rows),
      scales: numbersOf(parts.need("scales", mode ? ["U8"] : FLOATS, groups), mode?.scaleType),
      biases: mode ? undefined : numbersOf(parts.need("biases", FLOATS)),
      blockLengths: [groupSize],
    });
  },
});
