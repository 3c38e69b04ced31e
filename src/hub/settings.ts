import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { LingrankError } from "../errors.js";
import { expandPath, userCacheFolder } from "../store/folders.js";

// The variables and their order of precedence are those of Python's huggingface_hub.

function hubHome(): string {
  return expandPath(process.env.HF_HOME || join(userCacheFolder(), "huggingface"));
}

export function hubCacheFolder(): string {
  return expandPath(process.env.HF_HUB_CACHE || process.env.HUGGINGFACE_HUB_CACHE || join(hubHome(), "hub"));
}

export function hubEndpoint(): string {
  const endpoint = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  if (/^https?:\/\/[^@]+$/.test(endpoint) && URL.canParse(endpoint)) return endpoint;
  throw new LingrankError("bad-option", "HF_ENDPOINT must be an http:// or https:// address with no password in it.");
}

export function isOffline(): boolean {
  return isOn(process.env.HF_HUB_OFFLINE || process.env.TRANSFORMERS_OFFLINE);
}

/** How long a server may stay silent. */
export function stallMilliseconds(): number {
  return 1000 * (Number(process.env.HF_HUB_DOWNLOAD_TIMEOUT) || 30);
}

export async function hubToken(): Promise<string | null> {
  if (isOn(process.env.HF_HUB_DISABLE_IMPLICIT_TOKEN)) return null;
  const file = expandPath(process.env.HF_TOKEN_PATH || join(hubHome(), "token"));
  const fromVariable = (process.env.HF_TOKEN || process.env.HUGGING_FACE_HUB_TOKEN)?.trim();
  const token = fromVariable || (await readFile(file, "utf8").catch(() => "")).trim();
  // Checked here because the error for a bad header would quote it.
  if (/^[!-~]*$/.test(token)) return token || null;
  const origin = fromVariable ? "HF_TOKEN" : file;
  throw new LingrankError("bad-option", `The token in ${origin} holds spaces or other characters that no token has.`);
}

function isOn(value: string | undefined): boolean {
  return /^(1|on|yes|true)$/i.test(value ?? "");
}
