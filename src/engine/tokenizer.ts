import type { Control } from "../control.js";
import { LingrankError } from "../errors.js";
import type { Repository } from "../hub/repository.js";

export interface Tokenizer {
  /** Cuts each text to `maxTokens`, special tokens included. `specials: false` adds none. */
  encode(
    texts: readonly string[],
    options: { maxTokens: number; specials?: boolean },
  ): Promise<{ ids: number[][]; truncated: number }>;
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
      let truncated = 0;
      const encodings = texts.length ? await native.encodeBatch(texts as string[], { addSpecialTokens: specials }) : [];
      const ids = encodings.map((encoding) => {
        const whole = encoding.getIds();
        if (whole.length <= maxTokens) return whole;
        truncated++;
        const closing = whole.slice(encoding.getSpecialTokensMask().lastIndexOf(0) + 1);
        return [...whole.slice(0, maxTokens - closing.length), ...closing];
      });
      return { ids, truncated };
    },
  };
}
