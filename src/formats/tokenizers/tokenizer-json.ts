import { readFile } from "node:fs/promises";
import { badInput } from "../input.js";
import { isSoundCharacterMap } from "./sentencepiece/character-map.js";

const CHARACTER_MAP = /"precompiled_charsmap"\s*:\s*(?:null|"([^"]*)")/g;

/** Refuses a `tokenizer.json` whose character map would make the tokenizers library abort the whole process. */
export async function checkCharacterMaps(path: string): Promise<void> {
  // Parsing all of a large vocabulary would take as long again as loading it.
  for (const [, text = ""] of (await readFile(path, "latin1")).matchAll(CHARACTER_MAP)) {
    const map = Buffer.from(text, "base64");
    if (map.toString("base64") !== text || !isSoundCharacterMap(map)) {
      throw badInput(path, "its character map (precompiled_charsmap) is damaged.");
    }
  }
}
