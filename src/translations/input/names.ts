/** Links, addresses, handles, hashtags, file names, identifiers, placeholders and tags. */
const NOT_WORDS = /[@#\\/_{}<>%]|\w\.\w/;
const LONGEST_NAME = 6;
/** These do not make "Bank of America" a sentence. */
const PARTICLE = /^(of|the|and|for|de|del|da|la|von|van|der)$/;

let segmenter: Intl.Segmenter | undefined;

/** How many words of a text call for a translation. A name has none. */
export function wordsToTranslate(text: string): number {
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  // The start tells enough, and the segmenter's time grows with the square of the length.
  const tokens = text.slice(0, 1000).match(/[!-~]+|[^\s!-~]+|\s+/g) ?? [];
  const prose = tokens.filter((token) => !NOT_WORDS.test(token)).join("");
  const words = Array.from(segmenter.segment(prose), ({ segment }) => segment).filter((word) => /\p{L}/u.test(word));
  const isName = words.length <= LONGEST_NAME && words.every((word) => /[\p{Lu}\d]/u.test(word) || PARTICLE.test(word));
  return isName ? 0 : words.length;
}
