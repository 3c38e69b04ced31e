import { columnsOf, transposed } from "../transpose.js";
import { blockTensor } from "./blocks.js";
import { bytesOf, LEVELS, numbersOf, unpackRows, wordsFor } from "./numbers.js";
import { ANY_MATRIX, FLOATS, type Quantisation } from "./quantisation.js";

interface Options {
  /** Modules may differ in both. */
  bitWidths: number[];
  blockLengths: number[];
  /** `desc_act`: the columns were quantised in another order. */
  reordered: boolean;
  /** The first version stores each zero point less 1. */
  version: 1 | 2;
}

/** Each column of `qweight` holds one output's codes. */
export const gptq = ({ bitWidths, blockLengths, reordered, version }: Options): Quantisation => ({
  parts: ["qweight", "qzeros", "scales", "g_idx"],
  open(parts) {
    const codes = parts.need("qweight", ["I32"], ANY_MATRIX);
    const [words, outputs] = codes.shape as [number, number];
    const scales = parts.need("scales", FLOATS, [undefined, outputs]);
    const zeros = parts.need("qzeros", ["I32"], [scales.shape[0], undefined]);
    const order = parts[reordered ? "need" : "find"]("g_idx", ["I32", "I64"], [undefined]);
    const inputsAt = (bits: number) => order?.shape[0] ?? Math.floor((words * 32) / bits);
    const bits = bitWidths.find((n) => wordsFor(outputs, n) === zeros.shape[1] && wordsFor(inputsAt(n), n) === words);
    if (!bits) throw parts.fault(`is not packed in ${bitWidths.join(" or ")} bits, as the configuration says`);

    const readZeros = () => (version === 1 ? raisedZeros : unpackRows)(bytesOf(zeros), bits, outputs);
    return blockTensor(parts, {
      shape: [outputs, inputsAt(bits)],
      bits,
      levels: LEVELS.U8,
      codes: (rows) => new Uint8Array(columnsOf(bytesOf(codes), outputs, rows)),
      scales: transposed(numbersOf(scales)),
      zeros: transposed({ shape: scales.shape, read: readZeros }),
      blockLengths,
      order,
    });
  },
});

/** GPTQModel subtracts the ones from a whole word at once, so a zero point of 0 has borrowed from its neighbour. */
function raisedZeros(bytes: Uint8Array, bits: number, outputs: number): Float32Array {
  if (bits === 3) return unpackRows(bytes, bits, outputs).map((zero) => (zero + 1) % 8);
  const ones = 0xffffffff / (2 ** bits - 1);
  return unpackRows(new Uint8Array(new Uint32Array(bytes.buffer).map((word) => word + ones).buffer), bits, outputs);
}
