// The `tokenizer.json` that gives the ids which llama.cpp gives for a file's vocabulary.

import { type Piece, PieceType } from "../../tokenizers/sentencepiece/model.js";
import { addedToken, frame, halvings } from "../../tokenizers/sentencepiece/tokenizer.js";
import { split, splitIntoBytes } from "../../tokenizers/vocabularies/tiktoken.js";
import type { GgufMetadata } from "./metadata.js";
import { SPLITTERS } from "./splitters.js";

const SPACE = "▁";
/** Tokens of these types are found in a text before it is split. */
const ADDED: number[] = [PieceType.unknown, PieceType.control, PieceType.userDefined];

interface Algorithm {
  /** Whether a text gets the start token, given what the file says. */
  opens(stated?: boolean): boolean | undefined;
  parts(pieces: Piece[], ids: Map<string, number>): object;
}

/** Refuses at once a tokenizer that is not implemented. The function that it returns does the slow part. */
export function ggufTokenizer(metadata: GgufMetadata): () => string {
  const { opens, parts } = algorithmOf(metadata);
  const size = metadata.requireList("tokenizer.ggml.tokens").length;

  function mark(name: "bos" | "eos", isAdded: boolean | undefined): number[] {
    if (!isAdded) return [];
    const id = metadata.number(`tokenizer.ggml.${name}_token_id`) ?? -1;
    if (id >= 0 && id < size) return [id];
    throw metadata.refusal(`tokenizer.ggml.${name}_token_id names no token`);
  }
  const marks = [
    mark("bos", opens(metadata.flag("tokenizer.ggml.add_bos_token"))),
    mark("eos", metadata.flag("tokenizer.ggml.add_eos_token")),
  ];

  return () => {
    const [scores, types] = ["scores", "token_type"].map((key) => metadata.numbers(`tokenizer.ggml.${key}`));
    const pieces = metadata.texts("tokenizer.ggml.tokens").map((text, id) => ({
      text: text || `[EMPTY_${id}]`,
      score: scores?.[id] ?? 0,
      type: types?.[id] ?? PieceType.normal,
    }));
    const ids = new Map(pieces.map(({ text }, id) => [text, id]));
    const [before, after] = marks.map((mark) => mark.map((id) => pieces[id]!.text));
    return JSON.stringify({
      version: "1.0",
      added_tokens: pieces.flatMap(({ text, type }, id) => (ADDED.includes(type) ? [addedToken(text, id)] : [])),
      post_processor: frame({ before: before!, after: after! }, ids),
      ...parts(pieces, ids),
    });
  };
}

const spellSpaces = { type: "Replace", pattern: { String: " " }, content: SPACE };

const bpeModel = (ids: Map<string, number>, merges: string[][], settings: object) => ({
  type: "BPE",
  ...settings,
  vocab: Object.fromEntries(ids),
  merges,
});

function algorithmOf(metadata: GgufMetadata): Algorithm {
  const kind = metadata.text("tokenizer.ggml.model");
  if (kind === "llama") return byScores(metadata);
  if (kind !== "gpt2" && kind !== "gemma4") throw metadata.refusal(`its tokenizer is of the kind "${kind}"`);
  metadata.requireList("tokenizer.ggml.merges");

  // The tokenizers library fails on a merge that leads out of the vocabulary.
  const merges = (ids: Map<string, number>) =>
    metadata
      .texts("tokenizer.ggml.merges")
      .map((merge) => [merge.slice(0, merge.indexOf(" ", 1)), merge.slice(merge.indexOf(" ", 1) + 1)])
      .filter(([left, right]) => ids.has(left!) && ids.has(right!) && ids.has(left! + right!));

  if (kind === "gemma4") {
    const parts: Algorithm["parts"] = (_, ids) => ({
      normalizer: spellSpaces,
      pre_tokenizer: split("\n+"),
      model: bpeModel(ids, merges(ids), { byte_fallback: true }),
    });
    // Early files say that it needs none, and llama.cpp overrules them.
    return { opens: () => true, parts };
  }

  const name = metadata.text("tokenizer.ggml.pre") ?? "default";
  const splitter = SPLITTERS.get(name);
  if (!splitter)
    throw metadata.refusal(`it has the pre-tokenizer "${name}", and not one of ${[...SPLITTERS.keys()].join(", ")}`);
  return {
    opens: (stated = splitter.opens) => stated,
    parts: (_, ids) => ({
      pre_tokenizer: splitIntoBytes(splitter.patterns),
      model: bpeModel(ids, merges(ids), { ignore_merges: splitter.prefersWhole ?? false }),
    }),
  };
}

/** SentencePiece's BPE, which joins whichever neighbours make the token of the best score. */
function byScores(metadata: GgufMetadata): Algorithm {
  const prefix = (metadata.flag("tokenizer.ggml.add_space_prefix") ?? true) ? [{ type: "Prepend", prepend: " " }] : [];
  return {
    opens: (stated = true) => stated,
    parts(pieces, ids) {
      const unknown = pieces.find(({ type }) => type === PieceType.unknown);
      const bestFirst = pieces.toSorted((a, b) => b.score - a.score).map(({ text }) => text);
      return {
        normalizer: { type: "Sequence", normalizers: [...prefix, spellSpaces] },
        model: bpeModel(ids, halvings(bestFirst, ids), { byte_fallback: true, unk_token: unknown?.text }),
      };
    },
  };
}
