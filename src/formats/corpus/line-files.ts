import { describeLanguage } from "../../catalog/describe.js";
import { badInput } from "../input.js";
import { hasFormatExtension } from "../text/other-formats.js";

const TEXT_EXTENSION = /\.(txt|text|dev|devtest)$/i;
/** Files that come with a corpus and are no part of it. */
export const NOT_A_TEXT =
  /^(read[-_ ]?me|licen[cs]es?|copying|copyright|citation|authors|notice|changelog|requirements|metadata|notes?|robots|vref|urls)(?![a-z])|(^|[-_.])(ids|lock)(\.|$)|^~\$/i;
/** File types whose extension happens to be a language code. */
const OTHER_EXTENSION = /\.(bak|bat|bin|css|log|png|sh|tmp)$/i;

const isLanguage = (label: string) => describeLanguage(label).code !== null;

/** `de.txt`, `news.de.txt`, `deu_Latn.devtest` or, where there are none of those, `news.de`. */
function stemsOf(names: readonly string[]): Map<string, string> {
  const candidates = names.filter((name) => !NOT_A_TEXT.test(name));
  const texts = candidates.filter((name) => TEXT_EXTENSION.test(name));
  const suffixed = candidates.filter((name) => {
    const [stem, suffix] = [name.slice(0, name.lastIndexOf(".") + 1), name.split(".").at(-1)!];
    // OPUS's Books.de-en.xml holds neither side.
    const sides = /\.(\w+)-(\w+)\.$/.exec(stem)?.slice(1);
    if (sides?.every(isLanguage) && !sides.includes(suffix)) return false;
    // Beside test.eng, test.arb is Arabic and no locale file.
    if (suffix === "arb") return candidates.some((other) => other !== name && other.startsWith(stem));
    return stem && !OTHER_EXTENSION.test(name) && !hasFormatExtension(name) && isLanguage(suffix);
  });
  if (texts.length < 2 && suffixed.length > texts.length) return new Map(suffixed.map((name) => [name, name]));
  return new Map(texts.map((name) => [name, name.replace(TEXT_EXTENSION, "")]));
}

/** Whether a folder surely holds lines of text. In a project's, `a.ts` and `b.cs` are no Tsonga and Czech. */
export function namesLanguages(names: readonly string[]): boolean {
  const stems = [...stemsOf(names)];
  const bare = stems.map(([name]) => name.slice(0, name.lastIndexOf(".")));
  if (stems.some(([name, stem]) => name === stem)) return new Set(bare).size < bare.length;
  return stems.some(([, stem]) => [stem.split(".").at(-1)!, stem.split(/[-_ ]/).at(-1)!].some(isLanguage));
}

/** What all of `labels` start with, up to a separator: the "news_" of `news_de` and `news_fr`. */
function sharedPrefix(labels: readonly string[]): string {
  const prefixes = Array.from(labels[0]!.matchAll(/[-_ ]/g), ({ index }) => labels[0]!.slice(0, index + 1));
  const fits = (prefix: string) => labels.every((label) => label.startsWith(prefix));
  return (
    prefixes.find((prefix) => fits(prefix) && labels.some((label) => isLanguage(label.slice(prefix.length)))) ?? ""
  );
}

/** Which of a folder's files holds which language. A second file for one language gets a suffix: `spa-2`. */
export function labelFiles(folder: string, names: readonly string[]): Map<string, string> {
  const files = Array.from(stemsOf(names), ([name, stem]) => {
    const dot = stem.lastIndexOf(".");
    return { name, before: stem.slice(0, Math.max(0, dot)), label: stem.slice(dot + 1) };
  }).sort((a, b) => a.before.length - b.before.length);
  const labels = files.map(({ label }) => label);
  const prefix = labels.length === 0 || labels.some(isLanguage) ? "" : sharedPrefix(labels);

  const byLabel = new Map<string, (typeof files)[number]>();
  for (const file of files) {
    const label = file.label.slice(prefix.length);
    const first = byLabel.get(label);
    const suffix =
      first && file.before.startsWith(first.before) && file.before.slice(first.before.length).replace(/^[-_.]/, "");
    if (first && !suffix) {
      throw badInput(folder, `${first.name} and ${file.name} are both ${label}. Keep one corpus in each folder.`);
    }
    byLabel.set(first ? `${label}-${suffix}` : label, file);
  }
  return new Map(
    Array.from(byLabel, ([label, { name }]) => [label, name] as const).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}
