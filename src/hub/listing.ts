import { z } from "zod";
import { COMMIT, staysInside } from "./names.js";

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
