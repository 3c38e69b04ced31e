import { z } from "zod";
import { badInput } from "../input.js";
import { readJsonValue } from "../table/json.js";
import { type LocaleReader, type MessageEntry, toCatalog } from "./catalog.js";

const localizationSchema = z.object({
  stringUnit: z.object({ state: z.string().optional(), value: z.string() }).optional(),
  /** By kind (plural or device), then by case. */
  get variations() {
    return z.record(z.string(), z.record(z.string(), localizationSchema)).optional();
  },
  get substitutions() {
    return z.record(z.string(), localizationSchema).optional();
  },
});

const fileSchema = z.object({
  sourceLanguage: z.string(),
  strings: z.record(
    z.string(),
    z.object({
      extractionState: z.string().optional(),
      shouldTranslate: z.boolean().optional(),
      localizations: z.record(z.string(), localizationSchema).default({}),
    }),
  ),
});

function* variantsOf(key: string, own: z.infer<typeof localizationSchema>, isSource: boolean): Generator<MessageEntry> {
  // Text that Xcode has just taken from the code is "new" too.
  if (own.stringUnit) yield [key, own.stringUnit.state === "new" && !isSource ? "" : own.stringUnit.value];
  for (const cases of [...Object.values(own.variations ?? {}), own.substitutions ?? {}])
    for (const [name, inner] of Object.entries(cases)) yield* variantsOf(`${key}[${name}]`, inner, isSource);
}

/** Xcode's `.xcstrings`, with all its languages. A key without a text in the source language is that text. */
export const readStringCatalog: LocaleReader = async (path, warn) => {
  const { data, error } = fileSchema.safeParse(await readJsonValue(path));
  if (!data) {
    const { path: keys, message } = error.issues[0]!;
    throw badInput(path, `this is no String Catalog of Xcode (at "${keys.join(".")}": ${message}).`);
  }
  const { sourceLanguage, strings } = data;
  const languages = new Map<string, MessageEntry[]>([[sourceLanguage, []]]);
  for (const [key, { extractionState, shouldTranslate, localizations }] of Object.entries(strings)) {
    if (shouldTranslate === false || extractionState === "stale") continue;
    for (const [language, own] of Object.entries({
      [sourceLanguage]: { stringUnit: { value: key } },
      ...localizations,
    })) {
      if (!languages.has(language)) languages.set(language, []);
      for (const entry of variantsOf(key, own, language === sourceLanguage)) languages.get(language)!.push(entry);
    }
  }
  return {
    catalogs: Array.from(languages, ([language, entries]) => ({
      ...toCatalog(path, entries, warn, language),
      isOriginal: language === sourceLanguage,
    })),
  };
};
