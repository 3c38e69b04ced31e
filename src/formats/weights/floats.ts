import type { StoredTensor } from "./stored-tensor.js";

type FloatType = StoredTensor["type"];

let float16Values: Float32Array | undefined;

export function float16Value(bits: number): number {
  const exponent = (bits >>> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const sign = bits & 0x8000 ? -1 : 1;
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/** The value of every float16, by its bits. */
export function float16Table(): Float32Array {
  float16Values ??= Float32Array.from({ length: 1 << 16 }, (_, bits) => float16Value(bits));
  return float16Values;
}

const bitsOf = (values: Float32Array) => new Uint32Array(values.buffer, values.byteOffset, values.length);

export function fromHalf(halves: Uint16Array, type: Exclude<FloatType, "float32">): Float32Array {
  const values = new Float32Array(halves.length);
  if (type === "bfloat16") {
    const bits = bitsOf(values);
    for (let i = 0; i < halves.length; i++) bits[i] = halves[i]! << 16;
    return values;
  }
  const table = float16Table();
  for (let i = 0; i < halves.length; i++) values[i] = table[halves[i]!]!;
  return values;
}

/** Rounds to the nearest value of a 16-bit type. What is too large for it becomes infinite. */
export function toHalf(values: Float32Array, type: Exclude<FloatType, "float32">): Uint16Array {
  const bits = bitsOf(values);
  const halves = new Uint16Array(values.length);
  if (type === "bfloat16") {
    for (let i = 0; i < bits.length; i++) halves[i] = ((bits[i]! | 0) + 0x7fff + ((bits[i]! >>> 16) & 1)) >> 16;
    return halves;
  }
  for (let i = 0; i < bits.length; i++) {
    const magnitude = bits[i]! & 0x7fffffff;
    let half = (magnitude - 0x38000000 + 0xfff + ((magnitude >>> 13) & 1)) >> 13;
    if (magnitude < 0x38800000) half = Math.round(Math.abs(values[i]!) * 2 ** 24);
    else if (magnitude >= 0x477ff000) half = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    halves[i] = ((bits[i]! >>> 16) & 0x8000) | half;
  }
  return halves;
}
