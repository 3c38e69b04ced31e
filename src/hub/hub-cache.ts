import { constants, existsSync } from "node:fs";
import { copyFile, link, mkdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { z } from "zod";
import { publishFile } from "../store/publish.js";
import { blobName, type ListedFile, type Listing, listingSchema } from "./api.js";
import { COMMIT, type HubName } from "./names.js";
import { hubCacheFolder } from "./settings.js";

const treeSchema = z.object({ format_version: z.literal(1), files: listingSchema });

/** One repository's part of the cache that is shared with Python's huggingface_hub. */
export class HubCache {
  readonly folder: string;
  readonly #locks: string;

  constructor({ kind, name }: Pick<HubName, "kind" | "name">) {
    const folderName = `${kind}s--${name.replace("/", "--")}`;
    this.folder = join(hubCacheFolder(), folderName);
    this.#locks = join(hubCacheFolder(), ".locks", folderName);
  }

  snapshot(commit: string, path = ""): string {
    return join(this.folder, "snapshots", commit, path);
  }

  /** Whether huggingface_hub asked for this file and was told that there is none. */
  isKnownAbsent(commit: string, path: string): boolean {
    return existsSync(join(this.folder, ".no_exist", commit, path));
  }

  blob(file: ListedFile): string {
    return join(this.folder, "blobs", blobName(file));
  }

  // Python's lock (flock) is out of Node's reach, so the two keep apart and each renames its own finished file.
  partial(file: ListedFile): string {
    return `${this.blob(file)}.lingrank.incomplete`;
  }

  lock(file: ListedFile): string {
    return join(this.#locks, `${blobName(file)}.lingrank.lock`);
  }

  async readRef(revision: string): Promise<string | null> {
    const commit = (await readFile(join(this.folder, "refs", revision), "utf8").catch(() => "")).trim();
    return COMMIT.test(commit) ? commit : null;
  }

  async readListing(commit: string): Promise<Listing | null> {
    try {
      return treeSchema.parse(JSON.parse(await readFile(this.#tree(commit), "utf8"))).files;
    } catch {
      return null;
    }
  }

  /** Stores what it takes to open this revision again with no network. */
  async remember(revision: string, commit: string, listing: Listing): Promise<void> {
    if (!(await this.readListing(commit))) {
      const tree = JSON.stringify({ format_version: 1, files: listing });
      await publishFile(this.#tree(commit), (path) => writeFile(path, tree));
    }
    if (revision !== commit && (await this.readRef(revision)) !== commit) {
      await publishFile(join(this.folder, "refs", revision), (path) => writeFile(path, commit));
    }
  }

  /** Gives a downloaded blob its name in a snapshot. */
  async link(file: ListedFile, pointer: string): Promise<void> {
    const blob = this.blob(file);
    await mkdir(dirname(pointer), { recursive: true });
    await rm(pointer, { force: true });
    // Windows needs a privilege for symbolic links, and some file systems have no links at all.
    await symlink(relative(dirname(pointer), blob), pointer)
      .catch(() => link(blob, pointer))
      .catch(() => publishFile(pointer, (path) => copyFile(blob, path, constants.COPYFILE_FICLONE)));
  }

  #tree(commit: string): string {
    return join(this.folder, "trees", `${commit}.json`);
  }
}
