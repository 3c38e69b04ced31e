import { z } from "zod";
import { LingrankError } from "../../../errors.js";
import { readText } from "../../text/decode.js";
import { addedToken, frame, halvings } from "../sentencepiece/tokenizer.js";

/** The first Qwen keeps these in Python code, which is never run. */
const PATTERN = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const SPECIALS = ["endoftext", "im_start", "im_end", ...Array.from({ length: 205 }, (_, i) => `extra_${i}`)];

/** The `tokenizer.json` text that equals a `qwen.tiktoken` file, which has a token in base64 and its rank on each line. */
export async function readQwenVocabulary(path: string): Promise<string> {
  const lines = (await readText(path)).trimEnd().split(/\r?\n/);
  const tokens = lines.map((line, rank) => {
    const [token = "", stated] = line.split(" ");
    if (stated === String(rank)) return token;
    throw new LingrankError("bad-input", `Line ${rank + 1} of ${path} is not a token followed by the rank ${rank}.`);
  });
  return JSON.stringify({
    ...rankedBytes(tokens, PATTERN),
    added_tokens: SPECIALS.map((name, index) => addedToken(`<|${name}|>`, tokens.length + index)),
    normalizer: { type: "NFC" },
  });
}

export const tekkenSchema = z.object({
  config: z.object({
    pattern: z.string(),
    default_vocab_size: z.int(),
    default_num_special_tokens: z.int().min(2).max(100_000),
  }),
  vocab: z.array(z.object({ token_bytes: z.base64() })),
});

/** The same for Mistral's `tekken.json`. Its special tokens come first, and no text spells one. */
export function tekkenTokenizer({ config, vocab }: z.infer<typeof tekkenSchema>): string {
  const { pattern, default_vocab_size: size, default_num_special_tokens: first } = config;
  const definition = rankedBytes(
    vocab.slice(0, size - first).map(({ token_bytes }) => token_bytes),
    pattern,
    first,
  );
  return JSON.stringify({
    ...definition,
    post_processor: frame({ before: ["<s>"], after: [] }, new Map([["<s>", 1]])),
  });
}

/** tiktoken's algorithm, for tokens in base64 by rank. The ids before `first` get names that no bytes are spelled as. */
function rankedBytes(ranked: string[], pattern: string, first = 0) {
  const letters = byteLetters();
  const tokens = ranked.map((token) => Array.from(Buffer.from(token, "base64"), (byte) => letters[byte]).join(""));
  const ids = new Map(
    [...Array.from({ length: first }, (_, id) => `special ${id}`), ...tokens].map((token, id) => [token, id]),
  );
  return {
    version: "1.0",
    pre_tokenizer: splitIntoBytes([pattern]),
    model: { type: "BPE", ignore_merges: true, vocab: Object.fromEntries(ids), merges: halvings(tokens, ids) },
  };
}

/** Each match is a piece, and so is what lies between two. */
export const split = (Regex: string) => ({ type: "Split", pattern: { Regex }, behavior: "Isolated", invert: false });

/** The pre-tokenizer of a byte-level BPE that applies these patterns in turn. */
export const splitIntoBytes = (patterns: readonly string[]) => ({
  type: "Sequence",
  pretokenizers: [
    ...patterns.map(split),
    { type: "ByteLevel", add_prefix_space: false, trim_offsets: false, use_regex: false },
  ],
});

/** Byte-level BPE spells a visible Latin-1 byte as itself, and the others with the letters that follow Latin-1. */
function byteLetters(): string[] {
  let next = 256;
  return Array.from({ length: 256 }, (_, byte) => {
    const letter = String.fromCharCode(byte);
    return /[!-~¡-¬®-ÿ]/.test(letter) ? letter : String.fromCharCode(next++);
  });
}
