import type { Control } from "../../control.js";
import { logitsProgram } from "../../engine/logits.js";
import { type Model, openModel } from "../../engine/model.js";
import { loadTokenizer } from "../../engine/tokenizer.js";
import { LingrankError } from "../../errors.js";
import { type Alphabet, type Encode, findAlphabet, letterTokens } from "./letters.js";

/** Attention's time, and on some paths its memory, grow with the square of this. */
const MAX_TOKENS = 8192;

/** A model as it answers questions. Its weights are not loaded yet. */
export type Respondent = ReturnType<typeof respondentOf>;

export function respondentOf(model: Model, alphabet: Alphabet, openEncoder: () => Promise<Encode>) {
  const longestLetter = Math.max(...alphabet.spellings.map(({ length }) => length));
  return {
    model,
    alphabet,
    openEncoder,
    program: logitsProgram(model, letterTokens(alphabet)),
    /** The longest prompt that it can answer. */
    maxTokens: Math.min(MAX_TOKENS, model.maxTokens) - (longestLetter - 1),
  };
}

export async function loadEncoder(model: Model, control: Control): Promise<Encode> {
  const tokenizer = await loadTokenizer(model.repository, control);
  return (texts) => tokenizer.encode(texts, { maxTokens: Infinity });
}

export async function openRespondent(name: string, control: Control): Promise<Respondent> {
  const model = await openModel(name, control);
  if (!model.logits) {
    throw new LingrankError(
      "unsupported-model",
      `${model.source.name} is an encoder, and only a model that writes text can answer questions. ` +
        "lingrank languages can rank its languages.",
    );
  }
  const encode = await loadEncoder(model, control);
  return respondentOf(model, await findAlphabet(model.source.name, encode), async () => encode);
}
