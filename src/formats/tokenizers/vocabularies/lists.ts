import { LingrankError } from "../../../errors.js";
import { readLines } from "../../text/lines.js";
import { addedToken, frame } from "../sentencepiece/tokenizer.js";

/** The fields of `tokenizer_config.json` that complete a plain list of tokens. */
interface ListSettings {
  add_prefix_space: boolean;
  do_lower_case: boolean;
  tokenize_chinese_chars: boolean;
  strip_accents: boolean | null;
}

const specials = (tokens: string[], ids: Map<string, number>) =>
  tokens.flatMap((token) => (ids.has(token) ? [addedToken(token, ids.get(token)!)] : []));

/** The `tokenizer.json` text that equals BERT's `vocab.txt`. */
export async function readWordPieces(path: string, settings: ListSettings): Promise<string> {
  const ids = new Map((await readLines(path)).map((token, id) => [token, id]));
  const lacking = ["[UNK]", "[CLS]", "[SEP]"].find((token) => !ids.has(token));
  if (lacking) throw new LingrankError("bad-input", `${path} is not a vocabulary of BERT: it has no ${lacking}.`);
  return JSON.stringify({
    version: "1.0",
    added_tokens: specials(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"], ids),
    normalizer: {
      type: "BertNormalizer",
      clean_text: true,
      handle_chinese_chars: settings.tokenize_chinese_chars,
      strip_accents: settings.strip_accents,
      lowercase: settings.do_lower_case,
    },
    pre_tokenizer: { type: "BertPreTokenizer" },
    post_processor: frame({ before: ["[CLS]"], after: ["[SEP]"] }, ids),
    model: {
      type: "WordPiece",
      unk_token: "[UNK]",
      continuing_subword_prefix: "##",
      max_input_chars_per_word: 100,
      vocab: Object.fromEntries(ids),
    },
  });
}

/** The `tokenizer.json` text that equals the contents of GPT-2's `vocab.json` and its `merges.txt`. */
export async function readBytePairs(
  vocab: Record<string, number>,
  merges: string,
  settings: ListSettings,
): Promise<string> {
  return JSON.stringify({
    version: "1.0",
    added_tokens: specials(["<|endoftext|>"], new Map(Object.entries(vocab))),
    pre_tokenizer: { type: "ByteLevel", add_prefix_space: settings.add_prefix_space, trim_offsets: false },
    model: { type: "BPE", vocab, merges: (await readLines(merges)).filter((line) => !line.startsWith("#version")) },
  });
}
