import type { MessageFormatElement } from "@formatjs/icu-messageformat-parser";
import { pluralForms } from "../../catalog/plurals.js";
import type { LanguageTable } from "./types.js";

const ICU_ARGUMENT = /\{\s*\w+\s*,\s*(plural|select|number|date|time)/;

/** Angular and others put their own `{{ value }}` inside ICU's branches, and no apostrophe quotes it. */
const withPlainValues = (text: string): string => text.replace(/\{\{[^{}]+\}\}/g, "{value}").replaceAll("'", "");

/** What a message has that `language` needs: its branches as `argument:case`, and each count that it shows. */
function partsOf(elements: readonly MessageFormatElement[], language: string, count?: string): string[] {
  return elements.flatMap((element) => {
    // A # shows the count, and so does the argument's own name.
    if (!("value" in element)) return `${count}:#`;
    if (!("options" in element)) return element.type === 0 ? [] : `${element.value}:#`;
    const isPlural = "pluralType" in element;
    const needed = isPlural ? (pluralForms(language, element.pluralType)?.needed ?? new Set()) : null;
    return Object.entries(element.options).flatMap(([key, { value }]) => {
      const name = isPlural && key === "=1" ? "one" : key;
      // A language with one form needs no plural at all.
      const isNeeded = !needed || name.startsWith("=") || (needed.size > 1 && (needed.has(name) || name === "other"));
      const inner = partsOf(value, language, isPlural ? element.value : count);
      return isNeeded ? [`${element.value}:${name}`, ...inner] : inner;
    });
  });
}

/** Marks the translations of ICU messages that no longer parse, or lack a branch or a value. */
export async function markBrokenMessages({ id, sources, translations, solutions, brokenMessages }: LanguageTable) {
  if (!translations || !brokenMessages || !sources?.some((source) => ICU_ARGUMENT.test(source))) return;
  const { parse } = await import("@formatjs/icu-messageformat-parser");
  function parts(text: string, requiresOtherClause: boolean): string[] | null {
    try {
      return partsOf(parse(text, { ignoreTag: true, shouldParseSkeletons: false, requiresOtherClause }), id);
    } catch {
      return null;
    }
  }
  for (const [segment, source] of sources.entries()) {
    if (!ICU_ARGUMENT.test(source)) continue;
    const isStrict = parts(source, true) !== null;
    const read = (text: string) => parts(isStrict ? text : withPlainValues(text), isStrict);
    const wanted = read(source);
    for (let cell = segment * solutions.length; wanted && cell < (segment + 1) * solutions.length; cell++) {
      const found = new Set(read(translations[cell]!) ?? ["unparsed"]);
      brokenMessages[cell] = Number(found.has("unparsed") || wanted.some((part) => !found.has(part)));
    }
  }
}
