import { resolve, sep } from "node:path";
import { isoCode } from "../../catalog/codes.js";

/** `de`, `pt_BR`, `zh-Hans`, `sr@latin`. Three letters must be CLDR's own code, because most words are some language's. */
export function isLocale(name: string): boolean {
  const [, code, script] = /^([a-z]{2,3})([-_][A-Z][a-z]{3})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?(?:@\w+)?$/.exec(name) ?? [];
  if (!code || !isoCode(code)) return false;
  return code.length === 2 || script !== undefined || Intl.NumberFormat.supportedLocalesOf(code)[0] === code;
}

/** Android's `values-pt-rBR` and `b+sr+Latn`, and Apple's `de.lproj`, as other tools write them. */
export const plainLocale = (name: string): string =>
  name
    .replace(/^values-(b\+)?|^b\+|\.lproj$/g, "")
    .replace(/^([a-z]{2,3})-r([A-Z]{2})$/, "$1-$2")
    .replace(/(?<=^[a-z]{2,3}(\+\w+)?)\+(?=\w)/g, "-");

export interface LocalePath {
  /** Null for a base file such as `values/strings.xml` or `messages.properties`. */
  language: string | null;
  /** The path without its language, which a file shares with its translations. */
  bundle: string;
}

/** Where platforms put a file's language, the surest places first. */
export function localeInPath(path: string): LocalePath {
  const folders = resolve(path).split(sep);
  const [, stem = "", extension = ""] = /^(.*?)(\.[^.]*)?$/s.exec(folders.pop()!)!;
  const at = folders.length - (folders.at(-1) === "LC_MESSAGES" ? 2 : 1);
  const folder = folders[at] ?? "";
  const place = (own: string, name: string) => [...folders.with(at, own), name + extension].join("/");
  const isPlatform = /^values(-|$)|\.lproj$/.test(folder);
  const inFolder = { language: plainLocale(folder), bundle: place("*", stem) };
  if (/^(values|Base\.lproj)$/.test(folder)) return { ...inFolder, language: null };
  const endings = (separator: RegExp) =>
    Array.from(stem.matchAll(separator), ({ index, 0: found }) => ({
      language: stem.slice(index + found.length),
      bundle: place(folder, stem.slice(0, index)),
    }));
  const named = endings(/^|\./g);
  const choices = isPlatform || at < folders.length - 1 ? [inFolder] : [...named, inFolder, ...endings(/[-_]/g)];
  return choices.find(({ language }) => isLocale(language)) ?? { language: null, bundle: place(folder, stem) };
}
