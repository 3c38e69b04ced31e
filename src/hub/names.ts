import { stat } from "node:fs/promises";
import { LingrankError } from "../errors.js";
import { expandPath } from "../store/folders.js";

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

export function parseHubName(input: string, kind: RepositoryKind): HubName {
  const [, name, revision = "main"] = NAME_AND_REVISION.exec(input.replace(HUB_PAGE, "")) ?? [];
  if (name && isHubName(name) && staysInside(revision)) return { kind, name, revision };
  const notAName = `${JSON.stringify(input)} is not a Hugging Face name (owner/name or owner/name@revision)`;
  throw new LingrankError("not-found", input ? `There is no folder ${expandPath(input)}, and ${notAName}.` : notAName);
}
