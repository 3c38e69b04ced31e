import { type FileHandle, open } from "node:fs/promises";
import { CheckpointScope } from "./objects.js";
import { Unpickler } from "./pickle.js";

export interface ByteRange {
  offset: number;
  length: number;
}

/** The saved object, and where in the file each of its storages lies. */
interface Container {
  root: unknown;
  storages: Map<string, ByteRange>;
}

/** The pickle holds names and shapes, about 200 bytes a tensor, and none of the numbers. */
const LARGEST_PICKLE = 4 * 2 ** 20;

export async function readContainer(path: string): Promise<Container> {
  const file = await open(path);
  try {
    const start = (await readRange(file, { offset: 0, length: 2 })).toString("latin1");
    if (start !== "PK" && !start.startsWith("\x80")) throw new Error("it does not start as one does");
    const container = await (start === "PK" ? readZip(path, file) : readLegacy(file));
    const { size } = await file.stat();
    for (const { offset, length } of container.storages.values()) {
      if (offset + length > size) throw new Error("it is cut short");
    }
    return container;
  } finally {
    await file.close();
  }
}

async function readRange(file: FileHandle, { offset, length }: ByteRange): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, offset);
  return buffer.subarray(0, bytesRead);
}

/** PyTorch 1.6 and later: an uncompressed archive of `data.pkl` and one `data/<key>` per storage, in one folder. */
async function readZip(path: string, file: FileHandle): Promise<Container> {
  const members = await listMembers(path);
  const pickle = members.get("data.pkl");
  if (!pickle) throw new Error("it is a zip archive without a data.pkl");
  if (pickle.length > LARGEST_PICKLE) throw new Error(`its pickle is over ${LARGEST_PICKLE / 2 ** 20} MiB`);
  const byteOrder = members.get("byteorder");
  if (byteOrder && byteOrder.length !== "little".length) throw new Error("it was saved on a big-endian machine");

  const scope = new CheckpointScope();
  const root = new Unpickler(await readRange(file, pickle), scope).load();
  const storages = new Map<string, ByteRange>();
  for (const key of scope.storages.keys()) {
    const member = members.get(`data/${key}`);
    if (member) storages.set(key, member);
  }
  return { root, storages };
}

async function listMembers(path: string): Promise<Map<string, ByteRange>> {
  const { openPromise } = await import("yauzl");
  const zip = await openPromise(path, { autoClose: false });
  try {
    const members = new Map<string, ByteRange>();
    for await (const entry of zip.eachEntry()) {
      if (entry.compressionMethod !== 0) throw new Error("it was compressed after PyTorch saved it");
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      members.set(entry.fileName.replace(/^[^/]*\//, ""), { offset: fileDataStart, length: entry.compressedSize });
    }
    return members;
  } finally {
    zip.close();
  }
}

/** Before 1.6: five pickles (magic, version, system, object, storage keys), then each storage after its count. */
async function readLegacy(file: FileHandle): Promise<Container> {
  const scope = new CheckpointScope();
  const pickles = new Unpickler(await readRange(file, { offset: 0, length: LARGEST_PICKLE }), scope);
  const [, , , root, keys] = Array.from({ length: 5 }, () => pickles.load());
  if (!Array.isArray(keys)) throw new Error("it does not list its storages");

  const storages = new Map<string, ByteRange>();
  let offset = pickles.position;
  for (const key of new Set(keys)) {
    const storage = scope.storages.get(key);
    const count = await readRange(file, { offset, length: 8 });
    if (!storage || count.length < 8) throw new Error("it is cut short");
    const length = Number(count.readBigUInt64LE()) * storage.kind.elementBytes;
    storages.set(key, { offset: offset + 8, length });
    offset += 8 + length;
  }
  return { root, storages };
}
