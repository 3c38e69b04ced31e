import { Decoder, Encoder, ExtensionCodec } from "@msgpack/msgpack";

// The position of each type is its tag in stored data: add new ones at the end.
const ARRAY_TYPES = [
  Float32Array,
  Float64Array,
  Uint8Array,
  Uint16Array,
  Uint32Array,
  Int8Array,
  Int16Array,
  Int32Array,
  BigInt64Array,
];

const extensionCodec = new ExtensionCodec();
for (const [type, ArrayType] of ARRAY_TYPES.entries()) {
  extensionCodec.register({
    type,
    encode: (value) =>
      value instanceof ArrayType ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : null,
    // The copy is aligned, which a view into the message need not be.
    decode: (bytes) => new ArrayType(new Uint8Array(bytes).buffer),
  });
}

const encoder = new Encoder({ extensionCodec, sortKeys: true, ignoreUndefined: true });
const decoder = new Decoder({ extensionCodec });

/** Plain data (what JSON holds, plus NaN, infinities and typed arrays) as bytes. Equal data gives equal bytes. */
export function encodeData(data: unknown): Buffer {
  const bytes = encoder.encode(data);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function decodeData(bytes: Uint8Array): unknown {
  return decoder.decode(bytes);
}
