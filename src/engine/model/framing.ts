import type { Tokenizer } from "tokenizers";
import { z } from "zod";
import type { Repository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import { readOptionalConfig } from "./config.js";

const tokenSchema = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const namesSchema = z.object({ bos_token: tokenSchema.nullish(), eos_token: tokenSchema.nullish() });
const settingsSchema = namesSchema.extend({
  tokenizer_class: z.string().nullish(),
  add_bos_token: z.boolean().nullish(),
  add_eos_token: z.boolean().nullish(),
});

/** The defaults of Llama's, Gemma's and Cohere's classes. */
const USUAL_NAMES = {
  bos_token: ["<s>", "<bos>", "<BOS_TOKEN>"],
  eos_token: ["</s>", "<eos>", "<|END_OF_TURN_TOKEN|>"],
};

/** In transformers 4, these classes put the two flags above `tokenizer.json`. */
const FLAGS_DECIDE = /^(Llama|CodeLlama|Gemma|Cohere|GPTNeoX)Tokenizer/;

/** Makes a decoder's tokenizer open and close a text as `add_bos_token` and `add_eos_token` say, where they are stated. */
export async function obeyFramingFlags(native: Tokenizer, repository: Repository, control: Control): Promise<void> {
  const settings = await readOptionalConfig(repository, "tokenizer_config.json", settingsSchema, control);
  const { tokenizer_class: name, add_bos_token: opens, add_eos_token: closes } = settings;
  // No transformers takes a start token from the other classes or gives them an end token, so no model expects that.
  const decides = !name || FLAGS_DECIDE.test(name) || !repository.files.has("tokenizer.json");

  async function side(present: number[], isWanted: boolean | null | undefined, role: keyof typeof USUAL_NAMES) {
    if (isWanted === false) return [];
    if (!isWanted || present.length > 0) return present;
    const stated =
      settings[role] ?? (await readOptionalConfig(repository, "special_tokens_map.json", namesSchema, control))[role];
    return (stated ? [stated] : USUAL_NAMES[role]).flatMap((token) => native.tokenToId(token) ?? []).slice(0, 1);
  }

  const probe = await native.encode("a");
  const [ids, isSpecial] = [probe.getIds(), probe.getSpecialTokensMask()];
  const [opening, closing] = [ids.slice(0, isSpecial.indexOf(0)), ids.slice(isSpecial.lastIndexOf(0) + 1)];
  const before = await side(opening, decides || opens ? opens : null, "bos_token");
  const after = await side(closing, decides || !closes ? closes : null, "eos_token");
  if (before.length === opening.length && after.length === closing.length) return;

  // A template cannot spell every token, so each goes by its id.
  const label = (id: number) => `token${id}`;
  const template = [...before.map(label), "$A", ...after.map(label)].join(" ");
  const tokens = [...before, ...after].map((id): [string, number] => [label(id), id]);
  native.setPostProcessor((await import("tokenizers")).templateProcessing(template, null, tokens));
}
