import { Tokenizer } from "tokenizers";
import { readSentencePiece } from "../../dist/formats/tokenizers/sentencepiece/tokenizer.js";

export async function encodeWithSentencePiece(path, name, texts) {
  const tokenizer = Tokenizer.fromString(await readSentencePiece(path, name));
  return (await tokenizer.encodeBatch(texts)).map((encoding) => encoding.getIds());
}

/** XLM-R's ids, given sentencepiece's own. */
export const asFairseq = (ids) => [0, ...ids.map((id) => (id === 0 ? 3 : id + 1)), 2];
