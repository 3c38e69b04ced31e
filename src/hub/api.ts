import type { Response } from "undici";
import { z } from "zod";
import { LingrankError } from "../errors.js";
import { readJson } from "../net/http.js";
import { COMMIT, type HubName, staysInside } from "./names.js";
import { gatedError, hubRequest } from "./request.js";
import { hubEndpoint } from "./settings.js";

const fileSchema = z.object({
  size: z.int().nonnegative(),
  blob_id: z.string().regex(COMMIT),
  lfs_sha256: z.hash("sha256").optional(),
  lfs_size: z.int().optional(),
  xet_hash: z.string().optional(),
});
export type ListedFile = z.infer<typeof fileSchema>;

/** The files of one commit, with the field names of huggingface_hub's `trees/<commit>.json`. */
export const listingSchema = z.record(z.string().refine(staysInside), fileSchema);
export type Listing = z.infer<typeof listingSchema>;

/** A file's checksum, which is also its name under `blobs/`. */
export function blobName(file: ListedFile): string {
  return file.lfs_sha256 ?? file.blob_id;
}

const MAX_FILES = 200_000;

const revisionSchema = z.object({ sha: z.string().regex(COMMIT) });
const pageSchema = z.array(
  z.object({
    type: z.string(),
    path: z.string(),
    oid: z.string(),
    size: z.number().default(0),
    lfs: z.object({ oid: z.string(), size: z.number() }).nullish(),
    xetHash: z.string().nullish(),
  }),
);

/** The commit that a branch or tag points at. One try. */
export async function fetchCommit(repository: HubName, signal?: AbortSignal): Promise<string> {
  const url = `${apiUrl(repository)}/revision/${encodeURIComponent(repository.revision)}`;
  return (await hubRequest(repository, url, { signal }, (response) => readReply(response, revisionSchema))).sha;
}

/** One try, too. */
export async function fetchListing(repository: HubName, commit: string, signal?: AbortSignal): Promise<Listing> {
  const entries: z.infer<typeof pageSchema> = [];
  let url: string | undefined = `${apiUrl(repository)}/tree/${commit}?recursive=true&expand=false`;
  for (let pages = 0; url; pages++) {
    if (Math.max(entries.length, pages * 100) > MAX_FILES) {
      throw new LingrankError("bad-input", `${repository.name} has more than ${MAX_FILES} files, which is the limit.`);
    }
    const pageUrl: string = url;
    const readPage = async (response: Response) => {
      entries.push(...(await readReply(response, pageSchema)));
      const next = /<([^>]+)>;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1];
      return next && new URL(next, pageUrl).href;
    };
    url = await hubRequest(repository, pageUrl, { signal }, readPage);
  }
  return toListing(repository, entries);
}

export function fileUrl({ kind, name }: HubName, commit: string, path: string): string {
  const encodedPath = path.split("/").map(encodeURIComponent).join("/");
  return `${hubEndpoint()}/${kind === "dataset" ? "datasets/" : ""}${name}/resolve/${commit}/${encodedPath}`;
}

function apiUrl({ kind, name }: HubName): string {
  return `${hubEndpoint()}/api/${kind}s/${name}`;
}

function toListing(repository: HubName, entries: z.infer<typeof pageSchema>): Listing {
  const files = entries.filter((entry) => entry.type === "file");
  // The hub lists a gated repository to anyone, but with asterisks for its checksums.
  if (files.some((file) => file.lfs?.oid.startsWith("*"))) throw gatedError(repository);
  const outside = files.find((file) => !staysInside(file.path));
  if (outside) {
    const path = JSON.stringify(outside.path);
    throw new LingrankError("bad-input", `${repository.name} lists the file ${path}, which would leave the cache.`);
  }
  const described = files.map(({ path, size, oid, lfs, xetHash }) => [
    path,
    { size, blob_id: oid, lfs_sha256: lfs?.oid, lfs_size: lfs?.size, xet_hash: xetHash ?? undefined },
  ]);
  const listing = listingSchema.safeParse(Object.fromEntries(described));
  if (listing.success) return listing.data;
  throw new LingrankError("bad-input", `${repository.name} lists a file with an invalid size or checksum.`);
}

async function readReply<T>(response: Response, schema: z.ZodType<T>): Promise<T> {
  const reply = schema.safeParse(await readJson(response));
  if (reply.success) return reply.data;
  const message = `${new URL(response.url).host} did not answer as a Hugging Face hub does.`;
  throw new LingrankError("network", `${message} Check HF_ENDPOINT, and whether this network asks for a login.`);
}
