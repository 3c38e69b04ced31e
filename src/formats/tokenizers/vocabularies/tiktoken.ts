import { LingrankError } from "../../../errors.js";
import { readText } from "../../text/decode.js";
import { addedToken, halvings } from "../sentencepiece/tokenizer.js";

/** The first Qwen keeps these in Python code, which is never run. */
const PATTERN = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const SPECIALS = ["endoftext", "im_start", "im_end", ...Array.from({ length: 205 }, (_, i) => `extra_${i}`)];

/** The `tokenizer.json` text that equals a `qwen.tiktoken` file, which has a token in base64 and its rank on each line. */
export async function readQwenVocabulary(path: string): Promise<string> {
  const letters = byteLetters();
  const lines = (await readText(path)).trimEnd().split(/\r?\n/);
  const tokens = lines.map((line, rank) => {
    const [token = "", stated] = line.split(" ");
    if (stated === String(rank)) return Array.from(Buffer.from(token, "base64"), (byte) => letters[byte]).join("");
    throw new LingrankError("bad-input", `Line ${rank + 1} of ${path} is not a token followed by the rank ${rank}.`);
  });
  const ids = new Map(tokens.map((token, id) => [token, id]));
  return JSON.stringify({
    version: "1.0",
    added_tokens: SPECIALS.map((name, index) => addedToken(`<|${name}|>`, tokens.length + index)),
    normalizer: { type: "NFC" },
    pre_tokenizer: {
      type: "Sequence",
      pretokenizers: [
        { type: "Split", pattern: { Regex: PATTERN }, behavior: "Isolated", invert: false },
        { type: "ByteLevel", add_prefix_space: false, trim_offsets: false, use_regex: false },
      ],
    },
    model: { type: "BPE", ignore_merges: true, vocab: Object.fromEntries(ids), merges: halvings(tokens, ids) },
  });
}

/** Byte-level BPE spells a visible Latin-1 byte as itself, and the others with the letters that follow Latin-1. */
function byteLetters(): string[] {
  let next = 256;
  return Array.from({ length: 256 }, (_, byte) => {
    const letter = String.fromCharCode(byte);
    return /[!-~¡-¬®-ÿ]/.test(letter) ? letter : String.fromCharCode(next++);
  });
}
