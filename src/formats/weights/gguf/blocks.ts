// ggml's quantised types. The layouts are those of `ggml-common.h` in llama.cpp.

import { float16Table } from "../floats.js";

/** Writes the values of the block that starts at `bytes[at]` from `values[to]` on. */
type Decode = (bytes: Uint8Array, at: number, values: Float32Array, to: number) => void;

export interface BlockType {
  name: string;
  values: number;
  bytes: number;
  decode: Decode;
}

let halves: Float32Array;

const half = (bytes: Uint8Array, at: number) => halves[bytes[at]! | (bytes[at + 1]! << 8)]!;
const signed = (byte: number) => (byte << 24) >> 24;

export function decodeBlocks(bytes: Uint8Array, { values: length, bytes: size, decode }: BlockType): Float32Array {
  halves ??= float16Table();
  const values = new Float32Array((bytes.length / size) * length);
  for (let at = 0, to = 0; at < bytes.length; at += size, to += length) decode(bytes, at, values, to);
  return values;
}

const PLAIN = Int8Array.from({ length: 16 }, (_, code) => code);
const NON_LINEAR = Int8Array.of(-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113);
const DOUBLED_E2M1 = Int8Array.of(0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12);
const HALVED_E8M0 = Float64Array.from({ length: 256 }, (_, exponent) => 2 ** (exponent - 128));

/** 32 values in 16 bytes: first all the low halves, then the high ones. */
function nibbles(
  bytes: Uint8Array,
  at: number,
  values: Float32Array,
  to: number,
  levels: Int8Array,
  scale: number,
  shift = 0,
) {
  for (let i = 0; i < 16; i++) {
    const byte = bytes[at + i]!;
    values[to + i] = scale * levels[byte & 15]! + shift;
    values[to + i + 16] = scale * levels[byte >> 4]! + shift;
  }
}

/** The same after 32 fifth bits. */
function fiveBits(bytes: Uint8Array, at: number, values: Float32Array, to: number, scale: number, shift: number) {
  const fifths = bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
  for (let i = 0; i < 16; i++) {
    const byte = bytes[at + 4 + i]!;
    values[to + i] = scale * ((byte & 15) | (((fifths >> i) & 1) << 4)) + shift;
    values[to + i + 16] = scale * ((byte >> 4) | ((fifths >> (i + 12)) & 16)) + shift;
  }
}

const q4_0: Decode = (bytes, at, values, to) =>
  nibbles(bytes, at + 2, values, to, PLAIN, half(bytes, at), -8 * half(bytes, at));
const q4_1: Decode = (bytes, at, values, to) =>
  nibbles(bytes, at + 4, values, to, PLAIN, half(bytes, at), half(bytes, at + 2));
const q5_0: Decode = (bytes, at, values, to) =>
  fiveBits(bytes, at + 2, values, to, half(bytes, at), -16 * half(bytes, at));
const q5_1: Decode = (bytes, at, values, to) =>
  fiveBits(bytes, at + 4, values, to, half(bytes, at), half(bytes, at + 2));
const iq4_nl: Decode = (bytes, at, values, to) => nibbles(bytes, at + 2, values, to, NON_LINEAR, half(bytes, at));
const mxfp4: Decode = (bytes, at, values, to) =>
  nibbles(bytes, at + 1, values, to, DOUBLED_E2M1, HALVED_E8M0[bytes[at]!]!);

const q8_0: Decode = (bytes, at, values, to) => {
  const scale = half(bytes, at);
  for (let i = 0; i < 32; i++) values[to + i] = scale * signed(bytes[at + 2 + i]!);
};

const iq4_xs: Decode = (bytes, at, values, to) => {
  for (let group = 0; group < 8; group++) {
    const low = (bytes[at + 4 + (group >> 1)]! >> (4 * (group & 1))) & 15;
    const high = (bytes[at + 2 + (group >> 2)]! >> (2 * (group & 3))) & 3;
    const scale = half(bytes, at) * ((low | (high << 4)) - 32);
    nibbles(bytes, at + 8 + 16 * group, values, to + 32 * group, NON_LINEAR, scale);
  }
};

/** Where 64 bytes hold two bits for each of 256 values: the first byte of a group of 16, and the place in each byte. */
const pairsAt = (group: number) => 32 * (group >> 3) + 16 * (group & 1);
const pairsPlace = (group: number) => group & 6;

const q2_k: Decode = (bytes, at, values, to) => {
  for (let group = 0; group < 16; group++, to += 16) {
    const scale = half(bytes, at + 80) * (bytes[at + group]! & 15);
    const least = half(bytes, at + 82) * (bytes[at + group]! >> 4);
    const codes = at + 16 + pairsAt(group);
    const place = pairsPlace(group);
    for (let i = 0; i < 16; i++) values[to + i] = scale * ((bytes[codes + i]! >> place) & 3) - least;
  }
};

const q3_k: Decode = (bytes, at, values, to) => {
  for (let group = 0; group < 16; group++, to += 16) {
    const low = (bytes[at + 96 + (group & 7)]! >> (4 * (group >> 3))) & 15;
    const high = (bytes[at + 104 + (group & 3)]! >> (2 * (group >> 2))) & 3;
    const scale = half(bytes, at + 108) * ((low | (high << 4)) - 32);
    const codes = at + 32 + pairsAt(group);
    const thirds = at + 16 * (group & 1);
    const place = pairsPlace(group);
    for (let i = 0; i < 16; i++) {
      const third = (bytes[thirds + i]! >> (group >> 1)) & 1;
      values[to + i] = scale * ((((bytes[codes + i]! >> place) & 3) | (third << 2)) - 4);
    }
  }
};

/** One of eight 6-bit numbers: the four at `at`, then four more of their spare bits and a half of each byte at `rest`. */
function sixBits(bytes: Uint8Array, at: number, rest: number, place: number, group: number): number {
  if (group < 4) return bytes[at + group]! & 63;
  return ((bytes[rest + group - 4]! >> place) & 15) | ((bytes[at + group - 4]! >> 6) << 4);
}

const scaleOf = (bytes: Uint8Array, at: number, group: number) =>
  half(bytes, at) * sixBits(bytes, at + 4, at + 12, 0, group);
const leastOf = (bytes: Uint8Array, at: number, group: number) =>
  half(bytes, at + 2) * sixBits(bytes, at + 8, at + 12, 4, group);

const q4_k: Decode = (bytes, at, values, to) => {
  for (let group = 0; group < 8; group++, to += 32) {
    const scale = scaleOf(bytes, at, group);
    const least = leastOf(bytes, at, group);
    const codes = at + 16 + 32 * (group >> 1);
    const place = 4 * (group & 1);
    for (let i = 0; i < 32; i++) values[to + i] = scale * ((bytes[codes + i]! >> place) & 15) - least;
  }
};

const q5_k: Decode = (bytes, at, values, to) => {
  for (let group = 0; group < 8; group++, to += 32) {
    const scale = scaleOf(bytes, at, group);
    const least = leastOf(bytes, at, group);
    const codes = at + 48 + 32 * (group >> 1);
    const place = 4 * (group & 1);
    for (let i = 0; i < 32; i++) {
      const fifth = (bytes[at + 16 + i]! >> group) & 1;
      values[to + i] = scale * (((bytes[codes + i]! >> place) & 15) | (fifth << 4)) - least;
    }
  }
};

const q6_k: Decode = (bytes, at, values, to) => {
  for (let group = 0; group < 16; group++, to += 16) {
    const scale = half(bytes, at + 208) * signed(bytes[at + 192 + group]!);
    const lows = at + 64 * (group >> 3) + 16 * (group & 3);
    const highs = at + 128 + pairsAt(group);
    const place = pairsPlace(group);
    for (let i = 0; i < 16; i++) {
      const high = (bytes[highs + i]! >> place) & 3;
      values[to + i] = scale * ((((bytes[lows + i]! >> (group & 4)) & 15) | (high << 4)) - 32);
    }
  }
};

/** By their numbers in a file. */
export const BLOCK_TYPES = new Map<number, BlockType>([
  [2, { name: "Q4_0", values: 32, bytes: 18, decode: q4_0 }],
  [3, { name: "Q4_1", values: 32, bytes: 20, decode: q4_1 }],
  [6, { name: "Q5_0", values: 32, bytes: 22, decode: q5_0 }],
  [7, { name: "Q5_1", values: 32, bytes: 24, decode: q5_1 }],
  [8, { name: "Q8_0", values: 32, bytes: 34, decode: q8_0 }],
  [10, { name: "Q2_K", values: 256, bytes: 84, decode: q2_k }],
  [11, { name: "Q3_K", values: 256, bytes: 110, decode: q3_k }],
  [12, { name: "Q4_K", values: 256, bytes: 144, decode: q4_k }],
  [13, { name: "Q5_K", values: 256, bytes: 176, decode: q5_k }],
  [14, { name: "Q6_K", values: 256, bytes: 210, decode: q6_k }],
  [20, { name: "IQ4_NL", values: 32, bytes: 18, decode: iq4_nl }],
  [23, { name: "IQ4_XS", values: 256, bytes: 136, decode: iq4_xs }],
  [39, { name: "MXFP4", values: 32, bytes: 17, decode: mxfp4 }],
]);
