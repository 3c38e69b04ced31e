import { stat } from "node:fs/promises";
import { unescape as unescapeUrl } from "node:querystring";
import { LingrankError } from "../errors.js";
import { expandPath } from "../store/folders.js";
import { GGUF_FILE } from "./gguf-names.js";

export type RepositoryKind = "model" | "dataset";

export interface HubName {
  kind: RepositoryKind;
  name: string;
  /** A branch, a tag or a commit. */
  revision: string;
}

export const COMMIT = /^[0-9a-f]{40}$/;
const NAME = /^(?!.*(--|\.\.))(\w[\w.-]{0,95}\/)?\w[\w.-]{0,95}$/;
const NAME_AND_REVISION = /^([^@]+)(?:@(\w[\w./+-]*))?$/;
const HUB_PAGE = /^https:\/\/(?:huggingface|hf)\.co\/(?:datasets\/)?/;

/** Whether `path` stays below the folder it is joined to, on every system. */
export function staysInside(path: string): boolean {
  return !/[\\\p{Cc}]|^\w:/u.test(path) && path.split("/").every((part) => !/^[. ]*$/.test(part));
}

/** The absolute path of the folder that `input` names, or null if there is nothing at that path. */
export async function findFolder(input: string): Promise<string | null> {
  const path = expandPath(input);
  const stats = input && (await stat(path).catch(() => null));
  if (!stats) return null;
  if (stats.isDirectory()) return path;
  throw new LingrankError("bad-option", `${path} is a file. Give the folder that holds it.`);
}

export function isHubName(name: string): boolean {
  return NAME.test(name);
}

/** A GGUF model's own revision is a commit, a dot and a hash of its path. */
const TAGGED = /^([^:@]+):([^@]+)(?:@(?:([0-9a-f]{40})\.[0-9a-f]{12}|(.+)))?$/;
const GGUF_PAGE = /^([^/]+\/[^/]+)\/(?:blob|resolve)\/([^/]+)\/([^?]+\.gguf)(?:\?.*)?$/i;

/** A model's name may end in a `tag`, which chooses among GGUF files: `owner/name:Q4_K_M@revision`. */
export function parseModelName(input: string): HubName & { tag?: string } {
  const bare = input.replace(HUB_PAGE, "").replace(/^(huggingface|hf)\.co\//, "");
  const tagged = bare.replace(GGUF_PAGE, (_, name, revision, path) => unescapeUrl(`${name}:${path}@${revision}`));
  const [, name, tag, commit, revision = commit ?? "main"] = TAGGED.exec(tagged) ?? [];
  // A drive's letter is no name.
  if (!name || name.length === 1 || !isHubName(name) || tag!.startsWith("/")) return parseHubName(bare, "model");
  return { ...parseHubName(`${name}@${revision}`, "model"), tag };
}

export function parseHubName(input: string, kind: RepositoryKind): HubName {
  const [, name, revision = "main"] = NAME_AND_REVISION.exec(input.replace(HUB_PAGE, "")) ?? [];
  if (name && isHubName(name) && staysInside(revision)) return { kind, name, revision };
  const notAName = `${JSON.stringify(input)} is not a Hugging Face name (owner/name or owner/name@revision)`;
  throw new LingrankError(
    "not-found",
    input
      ? `There is no ${GGUF_FILE.test(input) ? "file" : "folder"} ${expandPath(input)}, and ${notAName}.`
      : notAName,
  );
}
