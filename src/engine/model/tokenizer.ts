import { LingrankError } from "../../errors.js";
import { unreadable } from "../../formats/input.js";
import { checkCharacterMaps } from "../../formats/tokenizers/tokenizer-json.js";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import type { Network } from "../architectures/network.js";
import { obeyFramingFlags } from "./framing.js";
import { sufficientStart } from "./long-text.js";
import { addTokens, convertTokenizer, OLDER_TOKENIZER_FILES } from "./older-tokenizers.js";

/** Where a text's tokens lie in it. */
export interface Reading {
  /** Its ids without the special ones that the tokenizer added. */
  content: number[];
  /** The UTF-8 bytes from the end of its first token to the end of what was kept. */
  bytesAfterFirst: number;
}

export interface Tokenizer {
  size: number;
  /** Cuts each text to `maxTokens`, special tokens included. `specials: false` adds none. */
  encode(
    texts: readonly string[],
    options: { maxTokens: number; specials?: boolean },
  ): Promise<{ ids: number[][]; cut: boolean[]; reading(index: number): Reading }>;
}

/** In order of preference. */
const TOKENIZER_FILES = ["tokenizer.json", ...OLDER_TOKENIZER_FILES] as const;

export function tokenizerFile(repository: Repository) {
  return TOKENIZER_FILES.find((file) => repository.files.has(file));
}

async function openNative(repository: Repository, control: Control) {
  const { name } = repository.source;
  const file = repository.has("tokenizer.json") ? "tokenizer.json" : tokenizerFile(repository);
  if (!file) throw new LingrankError("unsupported-model", `${name} has none of ${TOKENIZER_FILES.join(", ")}.`);
  const [{ Tokenizer }, path] = await Promise.all([import("tokenizers"), repository.fetch(file, control)]);
  if (file === "tokenizer.json") {
    try {
      await checkCharacterMaps(path);
      return Tokenizer.fromFile(path);
    } catch (error) {
      throw unreadable(path, error, "tokenizer");
    }
  }
  const native = Tokenizer.fromString(await convertTokenizer(repository, file, control));
  const add = (token: string) => {
    native.addTokens([token]);
    return native.tokenToId(token);
  };
  await addTokens(repository, add, control);
  return native;
}

export async function loadTokenizer(
  repository: Repository,
  control: Control = {},
  kind: Network["kind"] = "decoder",
): Promise<Tokenizer> {
  const native = await openNative(repository, control);
  native.disablePadding();
  native.disableTruncation();
  if (kind === "decoder") await obeyFramingFlags(native, repository, control);

  return {
    size: native.getVocabSize(true),
    async encode(wholeTexts, { maxTokens, specials = true }) {
      const texts: string[] = [];
      for (const text of wholeTexts) texts.push(await sufficientStart(native, text, maxTokens));
      const cut = texts.map(() => false);
      const encodings = texts.length ? await native.encodeBatch(texts, { addSpecialTokens: specials }) : [];
      const ids = encodings.map((encoding, index) => {
        const whole = encoding.getIds();
        if (whole.length <= maxTokens) return whole;
        cut[index] = true;
        const closing = whole.slice(encoding.getSpecialTokensMask().lastIndexOf(0) + 1);
        return [...whole.slice(0, maxTokens - closing.length), ...closing];
      });
      function reading(index: number): Reading {
        const [isSpecial, offsets] = [encodings[index]!.getSpecialTokensMask(), encodings[index]!.getOffsets()];
        const kept = ids[index]!.length - (isSpecial.length - 1 - isSpecial.lastIndexOf(0));
        // Offsets count code points.
        const letters = [...texts[index]!].slice(offsets[0]?.[1], cut[index] ? offsets[kept - 1]![1] : undefined);
        return {
          content: ids[index]!.filter((_, at) => at < kept && !isSpecial[at]),
          bytesAfterFirst: Buffer.byteLength(letters.join("")),
        };
      }
      return { ids, cut, reading };
    },
  };
}
