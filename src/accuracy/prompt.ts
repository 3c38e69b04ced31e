import { z } from "zod";
import { commonPrefix } from "../engine/runtime/batch.js";
import { LingrankError } from "../errors.js";
import { LETTERS, type Question } from "../formats/questions/question.js";

/** A question in the Language Ranker paper's words, up to where its letter follows. The paper has no passages. */
export function ask({ passage, text, options }: Pick<Question, "passage" | "text" | "options">): string {
  const listed = options.map((option, index) => `${LETTERS[index]}: ${option}`).join(" ");
  return `${passage && `Passage: ${passage}\n`}Question: ${text} ${listed}\nAnswer:`;
}

/** A question with its answer, and the gap before the next one. */
export function example(question: Question, { gap }: Pick<Alphabet, "gap"> = { gap: "" }): string {
  return `${ask(question)}${gap}${LETTERS[question.answer]}\n\n`;
}

export type Encode = (texts: readonly string[]) => Promise<{ ids: number[][]; cut?: boolean[] }>;

const tokensSchema = z.array(z.int().nonnegative());

/**
 * How a tokenizer writes the letters after "Answer:", as it does in the examples. A letter by itself may be another
 * token (SentencePiece's "▁A"), and it may merge with what precedes it (":A"), so whole prompts are compared.
 */
export const alphabetSchema = z.object({
  /** What stands between the colon and the letter. */
  gap: z.enum(["", " "]),
  /** Each letter's tokens, from the point at which the letters' prompts part. */
  spellings: z.array(tokensSchema.min(1)).length(LETTERS.length),
  /** What the tokenizer adds after any text, such as an end-of-text token. */
  closing: tokensSchema,
});
export type Alphabet = z.infer<typeof alphabetSchema>;

const startsWith = (tokens: number[], start: number[]) => start.every((token, at) => tokens[at] === token);

/**
 * Some tokenizers merge the colon with A and C, but not with B and D. A rare ":A" would then stand against a plain ":"
 * and lose, so there a space parts them.
 */
export async function findAlphabet(model: string, encode: Encode): Promise<Alphabet> {
  const isEven = ({ spellings }: Alphabet) => spellings.every(({ length }) => length === spellings[0]!.length);
  const tight = await spellLetters(model, encode, "");
  const spaced = isEven(tight) ? tight : await spellLetters(model, encode, " ");
  return isEven(spaced) ? spaced : tight;
}

async function spellLetters(model: string, encode: Encode, gap: Alphabet["gap"]): Promise<Alphabet> {
  const prompt = ask({ passage: "", text: "Which?", options: ["One.", "Two."] });
  const { ids } = await encode(LETTERS.map((letter) => prompt + gap + letter));
  const start = commonPrefix(ids);
  const closing = commonPrefix(ids.map((tokens) => tokens.slice(start).reverse()));
  const spellings = ids.map((tokens) => tokens.slice(start, tokens.length - closing));
  if (spellings.some((a, i) => spellings.some((b, j) => i !== j && startsWith(a, b)))) {
    throw new LingrankError("unsupported-model", `The tokenizer of ${model} cannot tell the letters A to J apart.`);
  }
  return { gap, spellings, closing: ids[0]!.slice(ids[0]!.length - closing) };
}

/** The tokens whose logits decide between the letters. */
export function letterTokens({ spellings }: Alphabet): number[] {
  return [...new Set(spellings.flat())];
}

/** Each prompt's tokens up to where the letters part. */
export async function encodePrompts(prompts: string[], alphabet: Alphabet, encode: Encode): Promise<number[][]> {
  const ending = [...alphabet.spellings[0]!, ...alphabet.closing];
  const { ids, cut } = await encode(prompts.map((prompt) => prompt + alphabet.gap + LETTERS[0]));
  return ids.map((tokens, row) => {
    if (cut?.[row] || startsWith(tokens.splice(-ending.length), ending)) return tokens;
    throw new LingrankError(
      "unsupported-model",
      "This tokenizer writes an answer's letter differently in each prompt.",
    );
  });
}

interface Posed {
  tokens: number[];
  options: number;
}

/**
 * The index of the letter that greedy decoding would write if it could write nothing else. That takes one pass,
 * unless the likeliest token starts several letters.
 */
export async function pickLetters(
  prompts: Posed[],
  alphabet: Alphabet,
  logitsAfter: (sequences: number[][]) => Promise<Float32Array[]>,
): Promise<number[]> {
  const { spellings } = alphabet;
  const columns = letterTokens(alphabet);
  const candidates = prompts.map(({ options }) => Array.from({ length: options }, (_, letter) => letter));
  for (;;) {
    const open = candidates.flatMap((letters, index) => {
      const depth = commonPrefix(letters.map((letter) => spellings[letter]!));
      return letters.length > 1 ? { index, letters, written: spellings[letters[0]!]!.slice(0, depth) } : [];
    });
    if (open.length === 0) return candidates.flat();
    const rows = await logitsAfter(open.map(({ index, written }) => [...prompts[index]!.tokens, ...written]));
    for (const [row, { index, letters, written }] of open.entries()) {
      const next = (letter: number) => spellings[letter]![written.length]!;
      const logit = (letter: number) => rows[row]![columns.indexOf(next(letter))]!;
      const best = letters.reduce((a, b) => (logit(b) > logit(a) ? b : a));
      candidates[index] = letters.filter((letter) => next(letter) === next(best));
    }
  }
}
