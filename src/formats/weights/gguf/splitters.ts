// A GGUF file only names the way in which its byte-level BPE splits text. These are llama.cpp's, from `llama-vocab.cpp`.

export interface Splitter {
  /** Applied in turn. Each match is a piece, and so is what lies between two. */
  patterns: string[];
  /** A piece that is in the vocabulary is taken whole, whatever the merges would make of it. */
  prefersWhole?: boolean;
  /** Whether a text gets the start token, where the file does not say. */
  opens?: boolean;
}

const ENDING = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
const LEAD = String.raw`[^\r\n\p{L}\p{N}]?`;
const SPACES = String.raw`\s*[\r\n]+|\s+(?!\S)|\s+`;
const GPT2 = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)`;
const DIGIT = String.raw`\p{N}`;

const words = (letters: string, digits: number) =>
  String.raw`${ENDING}|${LEAD}[${letters}]+|\p{N}{1,${digits}}| ?[^\s${letters}\p{N}]+[\r\n]*|${SPACES}`;

const CAPITAL = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const SMALL = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;

/**
 * Words end where a capital follows a small letter. This is the original tokenizers' rule, which llama.cpp only
 * approximates: it knows the case of ASCII letters alone, and older versions cut words at combining marks.
 */
const casedWords = (ending: string, digits: number) =>
  String.raw`${LEAD}${CAPITAL}*${SMALL}+${ending}|${LEAD}${CAPITAL}+${SMALL}*${ending}|\p{N}{1,${digits}}| ?[^\s\p{L}\p{N}]+[\r\n/]*|${SPACES}`;

const ROWS: [string, Splitter][] = [
  ["llama-bpe llama3 llama-v3 falcon3", { patterns: [words("\\p{L}", 3)], prefersWhole: true, opens: true }],
  ["dbrx smaug-bpe", { patterns: [words("\\p{L}", 3)] }],
  ["qwen2 deepseek-r1-qwen", { patterns: [words("\\p{L}", 1)] }],
  ["qwen35", { patterns: [words("\\p{L}\\p{M}", 1)] }],
  ["tekken pixtral", { patterns: [casedWords("", 1)], prefersWhole: true, opens: true }],
  ["gpt-4o llama4", { patterns: [casedWords(`${ENDING}?`, 3)] }],
  ["tiny_aya", { patterns: [String.raw`\d{1,3}(?=(?:\d{3})*\b)`, casedWords(`${ENDING}?`, 3)] }],
  ["smollm command-r refact starcoder", { patterns: [DIGIT, GPT2] }],
  ["gpt-2 olmo mpt", { patterns: [GPT2] }],
];

/** By `tokenizer.ggml.pre`. */
export const SPLITTERS = new Map(ROWS.flatMap(([names, splitter]) => names.split(" ").map((name) => [name, splitter])));
