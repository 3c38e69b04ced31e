import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ggufTokenizer } from "../../../formats/weights/gguf/vocabulary.js";
import { localRepository } from "../../../hub/folder-repository.js";
import type { Repository } from "../../../hub/repository.js";
import type { Control } from "../../../options.js";
import { codeHash } from "../../../store/code-hash.js";
import { fileSize } from "../../../store/disk.js";
import { revisionFolder } from "../../../store/folders.js";
import { publishFile } from "../../../store/publish.js";
import { openGgufCheckpoint } from "./checkpoint.js";
import { llamaConfig } from "./config.js";
import { GGUF_FAMILIES } from "./families/index.js";
import { readGgufFile } from "./file.js";
import { respellOllama } from "./ollama.js";

/** A GGUF model as the configuration, weights and tokenizer that transformers would have. Only headers are read. */
export async function openGguf(repository: Repository, parts: readonly string[], control: Control) {
  const file = await readGgufFile(repository, parts, control);
  const { metadata } = file;
  const family = GGUF_FAMILIES.get(metadata.architecture);
  if (!family) {
    const advice = `From GGUF, lingrank runs: ${[...GGUF_FAMILIES.keys()].sort().join(", ")}`;
    throw metadata.refusal(`it has the architecture "${metadata.architecture}"`, advice);
  }
  respellOllama(file);
  const translation = family(file);
  return {
    config: { ...llamaConfig(file), ...translation.config },
    checkpoint: openGgufCheckpoint(repository, file, translation),
    tokenizer: offerTokenizer(repository, ggufTokenizer(metadata)),
  };
}

/** A repository of one `tokenizer.json`, which is written when it is first fetched, and then serves every worker. */
function offerTokenizer({ source }: Repository, define: () => string): Repository {
  async function fetch(): Promise<string> {
    const path = join(revisionFolder(source), `tokenizer-${codeHash([import.meta.url]).slice(0, 8)}.json`);
    if (!(await fileSize(path))) await publishFile(path, (temporary) => writeFile(temporary, define()));
    return path;
  }
  return { ...localRepository(source, "", new Map([["tokenizer.json", { size: 0 }]])), fetch };
}
