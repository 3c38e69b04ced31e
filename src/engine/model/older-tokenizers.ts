import { z } from "zod";
import { LingrankError } from "../../errors.js";
import { readSentencePiece, SENTENCEPIECE_FILES } from "../../formats/tokenizers/sentencepiece/tokenizer.js";
import { readBytePairs, readWordPieces } from "../../formats/tokenizers/vocabularies/lists.js";
import { readQwenVocabulary, tekkenSchema, tekkenTokenizer } from "../../formats/tokenizers/vocabularies/tiktoken.js";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import { only } from "../architectures/fields.js";
import { readConfig, readOptionalConfig } from "./config.js";

/** What a repository without a `tokenizer.json` may have, in order of preference. */
export const OLDER_TOKENIZER_FILES = [
  ...SENTENCEPIECE_FILES,
  "qwen.tiktoken",
  "tekken.json",
  "vocab.txt",
  "merges.txt",
] as const;

const SETTINGS = "tokenizer_config.json";
const ADDED_TOKENS = "added_tokens.json";

const idsSchema = z.record(z.string(), z.int().nonnegative());

/** Other classes keep files of the same names, and split text in their own ways. */
const listSchema = (tokenizerClass: RegExp) =>
  z.object({
    tokenizer_class: z.string().regex(tokenizerClass, "That tokenizer needs a tokenizer.json").nullish(),
    do_basic_tokenize: only(true),
    add_prefix_space: z.boolean().default(false),
    do_lower_case: z.boolean().default(true),
    tokenize_chinese_chars: z.boolean().default(true),
    strip_accents: z.boolean().nullable().default(null),
  });

/** The `tokenizer.json` text that transformers would make of a repository's `file` and the settings beside it. */
export async function convertTokenizer(
  repository: Repository,
  file: (typeof OLDER_TOKENIZER_FILES)[number],
  control: Control,
): Promise<string> {
  const path = await repository.fetch(file, control);
  const settings = <T>(schema: z.ZodType<T>) => readOptionalConfig(repository, SETTINGS, schema, control);
  switch (file) {
    case "qwen.tiktoken":
      return readQwenVocabulary(path);
    case "tekken.json":
      return tekkenTokenizer(await readConfig(repository, file, tekkenSchema, control));
    case "vocab.txt":
      return readWordPieces(path, await settings(listSchema(/^(Distil)?BertTokenizer(Fast)?$/)));
    case "merges.txt": {
      const vocabulary = await readConfig(repository, "vocab.json", idsSchema, control);
      return readBytePairs(vocabulary, path, await settings(listSchema(/^GPT2Tokenizer(Fast)?$/)));
    }
    default:
      return readSentencePiece(path, file);
  }
}

/** Tokens that fine-tuning added to an older tokenizer. `add` appends one and gives its id. */
export async function addTokens(repository: Repository, add: (token: string) => number | null, control: Control) {
  if (!repository.has(ADDED_TOKENS)) return;
  const added = Object.entries(await readConfig(repository, ADDED_TOKENS, idsSchema, control));
  for (const [token, id] of added.sort((a, b) => a[1] - b[1])) {
    if (add(token) === id) continue;
    const where = `${ADDED_TOKENS} of ${repository.source.name}`;
    throw new LingrankError(
      "bad-input",
      `${where} gives ${JSON.stringify(token)} the id ${id}, which is not the next.`,
    );
  }
}
