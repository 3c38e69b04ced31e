import { badInput } from "../input.js";
import { readTmx } from "./tmx.js";
import type { TranslationUnit } from "./unit.js";
import { readXliff } from "./xliff.js";

export const BILINGUAL_FILE = /\.(tmx|xlf|(sdl|mq|m)?xliff)$/i;

export async function readUnits(path: string): Promise<TranslationUnit[]> {
  const units = await (/\.tmx$/i.test(path) ? readTmx(path) : readXliff(path));
  if (units.length === 0) throw badInput(path, "there is no translatable segment.");
  return units;
}
