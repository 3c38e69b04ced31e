import { badInput } from "../input.js";
import { streamText } from "../text/decode.js";
import { parseXml, type XmlAttributes } from "../text/xml.js";
import { GAP, InlineContent, type TranslationUnit, usualCase, type Variant } from "./unit.js";

/** What an element passes down to those inside it. */
interface Scope {
  name: string;
  translate: boolean;
  preserveSpace: boolean;
  sourceLanguage: string | null;
  targetLanguage: string | null;
}

/** The elements on the way to a segment. Others hold suggestions, notes and glossaries, with sources of their own. */
const STRUCTURE = new Set(["xliff", "file", "body", "group", "unit", "trans-unit", "segment"]);
const NATIVE = new Set(["ph", "bpt", "ept", "it"]);

function inlineElement(name: string, attributes: XmlAttributes) {
  // A <cp> is a control character that XML cannot hold.
  if (name === "cp") return { text: GAP };
  if (["mrk", "sm", "em"].includes(name)) return {};
  const code = `${name} ${attributes.id ?? attributes.startRef ?? ""}`;
  return { code, native: NATIVE.has(name), text: name === "x" || name === "ph" ? GAP : "" };
}

function narrow(outer: Scope | undefined, name: string, attributes: XmlAttributes): Scope {
  const { translate, "xml:space": space } = attributes;
  return {
    name: STRUCTURE.has(outer?.name ?? "xliff") ? name : "",
    translate: translate ? translate !== "no" : (outer?.translate ?? true),
    preserveSpace: space ? space === "preserve" : (outer?.preserveSpace ?? false),
    sourceLanguage: usualCase(attributes["source-language"] ?? attributes.srcLang) ?? outer?.sourceLanguage ?? null,
    targetLanguage: usualCase(attributes["target-language"] ?? attributes.trgLang) ?? outer?.targetLanguage ?? null,
  };
}

/** The translatable segments of an XLIFF 1.2 or 2 file. Ids name their `<file>` too where there are several. */
export async function readXliff(path: string): Promise<TranslationUnit[]> {
  const files: { name: string; units: TranslationUnit[] }[] = [];
  const scopes: Scope[] = [];
  let unit = { id: "", segments: 0 };
  let segment: { id: string; line: number; source?: Variant; target?: Variant } | undefined;
  let content: InlineContent | undefined;
  let ownLanguage: string | null = null;

  function open(name: string, attributes: XmlAttributes, line: number): void {
    if (scopes.length === 0 && name !== "xliff") throw badInput(path, `expected <xliff>, not <${name}>.`);
    const scope = narrow(scopes.at(-1), name, attributes);
    scopes.push(scope);
    if (scope.name === "file") files.push({ name: attributes.id ?? attributes.original ?? "", units: [] });
    if (scope.name === "unit" || scope.name === "trans-unit") unit = { id: attributes.id ?? "", segments: 0 };
    if (scope.name === "segment" || scope.name === "trans-unit") {
      segment = { id: ++unit.segments > 1 ? `${unit.id}/${unit.segments}` : unit.id, line };
    }
    if (segment && (scope.name === "source" || scope.name === "target")) {
      content = new InlineContent();
      ownLanguage = usualCase(attributes["xml:lang"]);
    }
  }

  function close(): void {
    const { name, translate, preserveSpace, sourceLanguage, targetLanguage } = scopes.pop()!;
    if (segment && content && (name === "source" || name === "target")) {
      const language = (name === "source" ? sourceLanguage : targetLanguage) ?? ownLanguage;
      segment[name] = { ...content.finish(preserveSpace), language };
      content = undefined;
    } else if (segment && (name === "segment" || name === "trans-unit")) {
      const { id, line, source, target = { text: "", codes: [], language: targetLanguage } } = segment;
      if (!source) throw badInput(`${path}, line ${line}`, "this segment has no <source>.");
      if (translate && source.text.trim())
        files.at(-1)?.units.push({ id: id || null, line, source, targets: [target] });
      segment = undefined;
    }
  }

  await parseXml(path, streamText(path), {
    open: (name, attributes, line) =>
      content ? content.enter(inlineElement(name, attributes)) : open(name, attributes, line),
    text: (text) => content?.add(text),
    close: () => (content?.depth ? content.leave() : close()),
  });
  if (files.length === 1) return files[0]!.units;
  return files.flatMap(({ name, units }, index) =>
    units.map((found) => ({ ...found, document: name || String(index + 1), id: found.id && `${name}/${found.id}` })),
  );
}
