import type { Control } from "../control.js";
import { LingrankError } from "../errors.js";
import type { Repository } from "../hub/repository.js";

export interface Tokenizer {
  /** Cuts each text to `maxTokens`, special tokens included. `specials: false` adds none. */
  encode(
    texts: readonly string[],
    options: { maxTokens: number; specials?: boolean },
  ): Promise<{ ids: number[][]; cut: boolean[]; truncated: number }>;
}

export async function loadTokenizer(repository: Repository, control: Control = {}): Promise<Tokenizer> {
  const { name } = repository.source;
  if (!repository.files.has("tokenizer.json"))
    throw new LingrankError("unsupported-model", `${name} has no tokenizer.json.`);
  const { Tokenizer } = await import("tokenizers");
  const native = Tokenizer.fromFile(await repository.fetch("tokenizer.json", control));
  native.disablePadding();
  native.disableTruncation();

  return {
    async encode(texts, { maxTokens, specials = true }) {
      const cut = texts.map(() => false);
      const encodings = texts.length ? await native.encodeBatch(texts as string[], { addSpecialTokens: specials }) : [];
      const ids = encodings.map((encoding, index) => {
        const whole = encoding.getIds();
        if (whole.length <= maxTokens) return whole;
        cut[index] = true;
        const closing = whole.slice(encoding.getSpecialTokensMask().lastIndexOf(0) + 1);
        return [...whole.slice(0, maxTokens - closing.length), ...closing];
      });
      return { ids, cut, truncated: cut.filter(Boolean).length };
    },
  };
}
