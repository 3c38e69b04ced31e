// Tokenising takes hundreds of bytes of memory for each byte of text, however few tokens are kept.

import type { JsEncoding, Tokenizer } from "tokenizers";

/** Tokens beyond the kept ones, for a cut to disturb. WordPiece's longest word has 100. */
const MARGIN = 256;
/** Most scripts take fewer characters for a token. */
const FIRST_GUESS = 6;
/**
 * A word's first tokens can depend on where it ends, as in a run of one letter under a unigram model. The best path
 * to any end passes through one of these many neighbouring places, since SentencePiece's pieces are no longer.
 */
const CUTS_IN_A_WORD = 16;
/** Some tokenizers group digits from the right. */
const CUTS_AMONG_WORDS = 2;

/** A start of `text` that has more than `maxTokens` tokens, and the same first ones. Otherwise all of it. */
export async function sufficientStart(native: Tokenizer, text: string, maxTokens: number): Promise<string> {
  const encode = (end: number) => native.encode(text.slice(0, end), null, { addSpecialTokens: false });
  const kept = (encoding: JsEncoding) => String(encoding.getIds().slice(0, maxTokens + 1));

  async function isSettled(end: number): Promise<boolean> {
    const first = await encode(end);
    if (first.getLength() <= maxTokens + MARGIN) return false;
    const word = (at: number) => first.tokenToWord(at);
    const cuts = word(maxTokens) === word(maxTokens + MARGIN / 2) ? CUTS_IN_A_WORD : CUTS_AMONG_WORDS;
    for (let cut = 1; cut < cuts; cut++) {
      end = nextCut(text, end);
      if (kept(await encode(end)) !== kept(first)) return false;
    }
    return true;
  }

  for (let length = FIRST_GUESS * (maxTokens + MARGIN); 2 * length < text.length; length *= 2) {
    const end = nextCut(text, length);
    if (end === text.length) break;
    if (await isSettled(end)) return text.slice(0, end);
  }
  return text;
}

/** Never within a run of spaces or of combining marks, which is split or reordered as a whole. */
function nextCut(text: string, from: number): number {
  const letter = /[^\s\p{M}]/gu;
  letter.lastIndex = from;
  return letter.test(text) ? letter.lastIndex : text.length;
}
