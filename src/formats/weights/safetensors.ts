import { open } from "node:fs/promises";
import { z } from "zod";
import { LingrankError } from "../../errors.js";
import { isFloat, type StoredArray, type StoredTensor, sizeOf } from "./stored-tensor.js";

/** The format's own limit. */
const MAX_HEADER_BYTES = 100_000_000;
const TYPES = new Map<string, StoredTensor["type"]>([
  ["F32", "float32"],
  ["F16", "float16"],
  ["BF16", "bfloat16"],
]);

/** A type's first number is its bits. Only `BOOL` has none. */
export const bytesOfType = (type: string) => Number(/\d+/.exec(type)?.[0] ?? 8) / 8;

const count = z.int().nonnegative();
const entrySchema = z.object({
  dtype: z.string().regex(/^[A-Z][A-Z\d_]*$/),
  shape: z.array(count),
  data_offsets: z.tuple([count, count]),
});

/** Lists a file's floating-point tensors. Others, such as stored position ids, are left out. */
export async function readSafetensors(path: string): Promise<Map<string, StoredTensor>> {
  const arrays = [...(await readSafetensorsArrays(path))];
  return new Map(arrays.flatMap(([name, array]) => (isFloat(array) ? [[name, array] as const] : [])));
}

export async function readSafetensorsArrays(path: string): Promise<Map<string, StoredArray>> {
  const damaged = (cause: string) =>
    new LingrankError("bad-input", `${path} is not a whole safetensors file: ${cause}.`);
  const { header, start, size } = await readHeader(path, damaged);
  const tensors = new Map<string, StoredArray>();
  for (const [name, value] of Object.entries(header)) {
    if (name === "__metadata__") continue;
    const entry = entrySchema.safeParse(value).data;
    if (!entry) throw damaged(`the entry of ${name} is malformed`);
    const [from, to] = entry.data_offsets;
    if (start + to > size) throw damaged(`${name} ends at byte ${start + to} of ${size}`);
    const bytes = sizeOf(entry.shape) * bytesOfType(entry.dtype);
    if (to - from !== bytes) throw damaged(`${name} has ${to - from} bytes where its shape needs ${bytes}`);
    tensors.set(name, { path, offset: start + from, type: TYPES.get(entry.dtype) ?? entry.dtype, shape: entry.shape });
  }
  return tensors;
}

async function readHeader(path: string, damaged: (cause: string) => Error) {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const length = Number((await file.read(Buffer.alloc(8), 0, 8, 0)).buffer.readBigUInt64LE());
    if (length > Math.min(MAX_HEADER_BYTES, size - 8)) throw damaged(`its header claims ${length} of ${size} bytes`);
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, 8);
    try {
      return {
        header: z.record(z.string(), z.unknown()).parse(JSON.parse(buffer.toString())),
        start: 8 + length,
        size,
      };
    } catch {
      throw damaged("its header is not a JSON object");
    }
  } finally {
    await file.close();
  }
}
