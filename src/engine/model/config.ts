import type { z } from "zod";
import { LingrankError } from "../../errors.js";
import { readText } from "../../formats/text/decode.js";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";

/** Reads one of a model's JSON files. A value outside `schema` is refused by its field's name. */
export async function readConfig<T>(
  repository: Repository,
  path: string,
  schema: z.ZodType<T>,
  control?: Control,
): Promise<T> {
  const where = `${path} of ${repository.source.name}`;
  if (!repository.has(path)) throw new LingrankError("unsupported-model", `There is no ${where}.`);
  const text = await readText(await repository.fetch(path, control));
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    throw new LingrankError("bad-input", `${where} is not JSON: ${(cause as Error).message}`, { cause });
  }
  return parseConfig(json, schema, where);
}

/** The same for a file that may be absent, all of whose fields are optional. */
export async function readOptionalConfig<T>(
  repository: Repository,
  path: string,
  schema: z.ZodType<T>,
  control?: Control,
) {
  return repository.has(path) ? readConfig(repository, path, schema, control) : schema.parse({});
}

export function parseConfig<T>(json: unknown, schema: z.ZodType<T>, where: string): T {
  const result = schema.safeParse(json, { reportInput: true });
  if (result.success) return result.data;
  const { path, input, message } = result.error.issues[0]!;
  const value = JSON.stringify(input)?.slice(0, 200) ?? "missing";
  throw new LingrankError("unsupported-model", `Cannot run ${where}: ${path.join(".")} is ${value}. ${message}.`);
}
