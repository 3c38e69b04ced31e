import { readFile } from "node:fs/promises";
import { LingrankError } from "../../../errors.js";
import { type Piece, PieceType, parseSentencePieceModel, type SentencePieceModel } from "./model.js";

/** How a model family numbers the pieces and frames a text. The `.model` file says neither. */
interface Convention {
  vocabulary(pieces: Piece[]): Piece[];
  before: string[];
  after: string[];
  /** Whether a character outside the vocabulary becomes its bytes, where the model has them, or `<unk>`. */
  spellsBytes: boolean;
  /** Whether a space at the end of a text is a token, where SentencePiece itself would drop it. */
  keepsLastSpace?: boolean;
}

type Framing = Pick<Convention, "before" | "after">;

const special = (text: string, type: number = PieceType.control): Piece => ({ text, score: 0, type });

/** Each family has its own name for the file. */
const CONVENTIONS = {
  // T5 and mT5. The fast tokenizer of transformers 4.30, which made MetricX's published scores, is followed.
  "spiece.model": {
    vocabulary: (pieces) => pieces,
    before: [],
    after: ["</s>"],
    spellsBytes: false,
    keepsLastSpace: true,
  },
  // XLM-R, numbered as fairseq did.
  "sentencepiece.bpe.model": {
    vocabulary: (pieces) => [
      ...["<s>", "<pad>", "</s>"].map((text) => special(text)),
      special("<unk>", PieceType.unknown),
      ...pieces.slice(3),
      special("<mask>"),
    ],
    before: ["<s>"],
    after: ["</s>"],
    spellsBytes: false,
  },
  // Llama and its relatives. Gemma has its own name for the start of a text.
  "tokenizer.model": { vocabulary: (pieces) => pieces, before: ["<s>", "<bos>"], after: [], spellsBytes: true },
} satisfies Record<string, Convention>;

type SentencePieceFile = keyof typeof CONVENTIONS;
export const SENTENCEPIECE_FILES = Object.keys(CONVENTIONS) as SentencePieceFile[];

/** The `tokenizer.json` text that equals the SentencePiece model at `path`, which its repository calls `name`. */
export async function readSentencePiece(path: string, name: SentencePieceFile): Promise<string> {
  const bytes = await readFile(path);
  try {
    return JSON.stringify(definition(parseSentencePieceModel(bytes), CONVENTIONS[name]));
  } catch (cause) {
    const reason = (cause as Error).message;
    throw new LingrankError("bad-input", `Cannot read ${path} as a SentencePiece model: ${reason}.`, { cause });
  }
}

const SPACE = "▁";

function definition(model: SentencePieceModel, convention: Convention) {
  const pieces = convention.vocabulary(model.pieces);
  const ids = new Map(pieces.map(({ text }, id) => [text, id]));
  const byteFallback = convention.spellsBytes && pieces.some(({ type }) => type === PieceType.byte);
  // Pieces of most models never span a space, and cutting there first is much faster.
  const spansSpaces = pieces.some(({ text }) => text.lastIndexOf(SPACE) > 0);
  return {
    version: "1.0",
    added_tokens: pieces.flatMap(({ text, type }, id) =>
      type === PieceType.control || type === PieceType.unknown ? [addedToken(text, id)] : [],
    ),
    normalizer: { type: "Sequence", normalizers: normalizers(model, convention) },
    pre_tokenizer: {
      type: "Metaspace",
      replacement: SPACE,
      prepend_scheme: convention.keepsLastSpace ? "always" : "never",
      split: !spansSpaces,
    },
    post_processor: frame(convention, ids),
    model: { ...(model.algorithm === "BPE" ? bpe(pieces, ids) : unigram(pieces)), byte_fallback: byteFallback },
  };
}

export function addedToken(content: string, id: number) {
  return { id, content, special: true, normalized: false, single_word: false, lstrip: false, rstrip: false };
}

function normalizers(
  { characterMap, collapsesSpaces, addsLeadingSpace }: SentencePieceModel,
  { keepsLastSpace }: Convention,
) {
  const replace = (pattern: string, content: string) => ({ type: "Replace", pattern: { Regex: pattern }, content });
  return [
    ...(characterMap.length ? [{ type: "Precompiled", precompiled_charsmap: characterMap.toString("base64") }] : []),
    ...(collapsesSpaces ? [replace(" {2,}", " ")] : []),
    ...(collapsesSpaces && !keepsLastSpace ? [replace("\\A | \\z", "")] : []),
    ...(addsLeadingSpace && !keepsLastSpace ? [{ type: "Prepend", prepend: " " }] : []),
  ];
}

export function frame({ before, after }: Framing, ids: Map<string, number>) {
  const known = (texts: string[]) => texts.filter((text) => ids.has(text));
  const tokens = (texts: string[]) => known(texts).map((id) => ({ SpecialToken: { id, type_id: 0 } }));
  const text = (id: string) => [...tokens(before), { Sequence: { id, type_id: 0 } }, ...tokens(after)];
  return {
    type: "TemplateProcessing",
    single: text("A"),
    pair: [...text("A"), ...text("B")],
    special_tokens: Object.fromEntries(
      known([...before, ...after]).map((id) => [id, { id, ids: [ids.get(id)], tokens: [id] }]),
    ),
  };
}

const isUnknown = ({ type }: Piece) => type === PieceType.unknown;

function unigram(pieces: Piece[]) {
  return {
    type: "Unigram",
    unk_id: pieces.findIndex(isUnknown),
    vocab: pieces.map(({ text, score }) => [text, score]),
  };
}

/** The merges of a tokenizer that joins whichever neighbours make the earliest of `tokens`: each way to halve one. */
export function halvings(tokens: string[], ids: Map<string, number>): string[][] {
  return tokens.flatMap((token) =>
    Array.from({ length: token.length - 1 }, (_, at) => [token.slice(0, at + 1), token.slice(at + 1)]).filter(
      (halves) => halves.every((half) => ids.has(half)),
    ),
  );
}

function bpe(pieces: Piece[], ids: Map<string, number>) {
  const bestFirst = pieces
    .filter(({ type }) => type === PieceType.normal || type === PieceType.userDefined)
    .sort((a, b) => b.score - a.score)
    .map(({ text }) => text);
  return {
    type: "BPE",
    unk_token: pieces.find(isUnknown)?.text,
    fuse_unk: true,
    vocab: Object.fromEntries(ids),
    merges: halvings(bestFirst, ids),
  };
}
