import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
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

export interface HubToken {
  value: string;
  /** A variable's name or a file's path. */
  origin: string;
}

export async function hubToken(): Promise<HubToken | null> {
  if (isOn(process.env.HF_HUB_DISABLE_IMPLICIT_TOKEN)) return null;
  const token = await findToken();
  // Checked here because the error for a bad header would quote it.
  if (/^[!-~]*$/.test(token.value)) return token.value ? token : null;
  throw new LingrankError(
    "bad-option",
    `The token in ${token.origin} holds spaces or other characters that no token has.`,
  );
}

async function findToken(): Promise<HubToken> {
  const file = expandPath(process.env.HF_TOKEN_PATH || join(hubHome(), "token"));
  if (process.env.HF_PROFILE) return profileToken(process.env.HF_PROFILE, join(dirname(file), "stored_tokens"));
  const origin = ["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"].find((name) => process.env[name]?.trim());
  return { value: (origin ? process.env[origin]! : await readIfThere(file)).trim(), origin: origin ?? file };
}

/** `hf auth login` keeps each login in a section of an INI file. */
async function profileToken(profile: string, file: string): Promise<HubToken> {
  const section = (await readIfThere(file)).split(/^\[/m).find((text) => text.startsWith(`oauth-${profile}]`));
  const value = /^hf_token *= *(\S+)/m.exec(section ?? "")?.[1];
  if (value) return { value, origin: file };
  throw new LingrankError("bad-option", `${file} has no profile "${profile}". Correct HF_PROFILE, or unset it.`);
}

const readIfThere = (file: string) => readFile(file, "utf8").catch(() => "");

function isOn(value: string | undefined): boolean {
  return /^(1|on|yes|true)$/i.test(value ?? "");
}
