import { readFileSync } from "node:fs";

/** A safetensors file as `{ name: { dtype, shape, bytes } }`, to be changed and packed again. */
export function unpackSafetensors(path) {
  const file = readFileSync(path);
  const start = 8 + file.readUInt32LE();
  const { __metadata__, ...header } = JSON.parse(file.subarray(8, start));
  return Object.fromEntries(
    Object.entries(header).map(([name, { data_offsets, ...entry }]) => [
      name,
      { ...entry, bytes: file.subarray(...data_offsets.map((offset) => start + offset)) },
    ]),
  );
}

export function packSafetensors(arrays) {
  let end = 0;
  const entries = Object.entries(arrays).map(([name, { bytes, ...entry }]) => {
    end += bytes.length;
    return [name, { ...entry, data_offsets: [end - bytes.length, end] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  return Buffer.concat([length, header, ...Object.values(arrays).map(({ bytes }) => bytes)]);
}
