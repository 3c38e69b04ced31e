import { describeLanguage } from "../../catalog/describe.js";
import { findLanguages } from "../../catalog/find.js";
import { badInput } from "../input.js";
import { streamText } from "../text/decode.js";
import { parseXml, type XmlAttributes } from "../text/xml.js";
import { GAP, InlineContent, type TranslationUnit, usualCase, type Variant } from "./unit.js";

function inlineElement(name: string, attributes: XmlAttributes) {
  // `x` pairs a code with its counterpart in the other language. An <ept> goes with its <bpt>.
  const code = name === "ept" ? undefined : `${name} ${attributes.x ?? ""}`;
  return { code, native: name !== "hi", text: name === "ph" ? GAP : "" };
}

/** The declared source or, where any language may be one (`*all*`), English or else the first. */
function sourceAmong(variants: Variant[], declared: string | null): Variant | undefined {
  const exact = variants.find(({ language }) => language === declared);
  if (exact) return exact;
  const [language] = findLanguages(
    declared && describeLanguage(declared).code ? declared : "en",
    variants.map((variant) => variant.language!),
  );
  return variants.find((variant) => variant.language === language) ?? variants[0];
}

/** The units of a TMX 1.1 to 1.4 file. Their `tuid`s are each tool's own, so only the source text identifies them. */
export async function readTmx(path: string): Promise<TranslationUnit[]> {
  const units: TranslationUnit[] = [];
  let root: string | undefined;
  let headerSource: string | null = null;
  let unit = { line: 0, declared: null as string | null, variants: [] as Variant[] };
  let language: string | null = null;
  let content: InlineContent | undefined;

  function open(name: string, attributes: XmlAttributes, line: number): void {
    root ??= name;
    if (root !== "tmx") throw badInput(path, `expected <tmx>, not <${name}>.`);
    if (name === "header") headerSource = usualCase(attributes.srclang);
    if (name === "tu") unit = { line, declared: usualCase(attributes.srclang) ?? headerSource, variants: [] };
    if (name === "tuv") language = usualCase(attributes["xml:lang"] ?? attributes.lang);
    if (name === "seg" && !language)
      throw badInput(`${path}, line ${line}`, "this <seg> is in no <tuv> with a language.");
    if (name === "seg") content = new InlineContent();
  }

  function close(name: string): void {
    if (content) unit.variants.push({ ...content.finish(false), language });
    content = undefined;
    const source = name === "tu" ? sourceAmong(unit.variants, unit.declared) : undefined;
    if (source)
      units.push({ id: null, line: unit.line, source, targets: unit.variants.filter((variant) => variant !== source) });
  }

  await parseXml(path, streamText(path), {
    open: (name, attributes, line) =>
      content ? content.enter(inlineElement(name, attributes)) : open(name, attributes, line),
    text: (text) => content?.add(text),
    close: (name) => (content?.depth ? content.leave() : close(name)),
  });
  return units;
}
