// huggingface_hub 2 keeps large files once for all repositories, as `<cache>/blobs/<xx>/<hash>`, and links to them.

import { readlink } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { childrenOf } from "../store/disk.js";

const SHARED_BLOB = /^blobs[/\\]([0-9a-f]{2})[/\\]\1[0-9a-f]{62}$/;

/** The files outside a repository's folder that belong to it: each shared blob, and the list of its users. */
export async function sharedFiles(repositoryFolder: string): Promise<string[]> {
  const files: string[] = [];
  for (const link of await childrenOf(join(repositoryFolder, "blobs"))) {
    const target = resolve(dirname(link), await readlink(link).catch(() => link));
    if (SHARED_BLOB.test(relative(dirname(repositoryFolder), target))) files.push(target, `${target}.refs`);
  }
  return files;
}
