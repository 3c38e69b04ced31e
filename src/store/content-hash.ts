import { hash } from "node:crypto";
import { encodeData } from "./codec.js";

/** 32 hex digits that identify plain data, whatever the order of its keys. */
export function contentHash(data: unknown): string {
  return hash("sha256", encodeData(data)).slice(0, 32);
}
