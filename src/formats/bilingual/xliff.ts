import { badInput } from "../input.js";
import { childNamed, childrenNamed, readXmlRecords, textWithin, type XmlElement } from "../text/xml-tree.js";
import { withoutMarkup } from "../translations/markup.js";
import { InlineWriter, isDeleted } from "./inline.js";
import { type TranslationUnit, usualCase } from "./unit.js";

/** The elements on the way to a unit. Others hold suggestions, notes and glossaries, with sources of their own. */
const STRUCTURE = new Set(["xliff", "file", "body", "group"]);

interface Segment {
  source: XmlElement;
  target: XmlElement | undefined;
  /** From the unit down, the elements whose attributes hold for the source, and those for the target. */
  sourceScope: XmlElement[];
  targetScope: XmlElement[];
}

/** The sentences that an XLIFF 1.2 paragraph marks, at any depth. */
function sentencesIn(element: XmlElement | undefined): XmlElement[] {
  return (element?.children ?? []).flatMap((child) => {
    if (typeof child === "string" || isDeleted(child)) return [];
    return child.name === "mrk" && child.attributes.mtype === "seg" ? [child] : sentencesIn(child);
  });
}

function segmentsOf(path: string, unit: XmlElement): Segment[] {
  return (unit.name === "unit" ? childrenNamed(unit, "segment") : [unit]).flatMap((holder) => {
    const [segmented, target] = [childNamed(holder, "seg-source"), childNamed(holder, "target")];
    const source = segmented?.children.length ? segmented : childNamed(holder, "source");
    if (!source) throw badInput(`${path}, line ${holder.line}`, "this segment has no <source>.");
    const scopes = { sourceScope: [unit, holder, source], targetScope: [unit, holder, target ?? holder] };
    const [sources, targets] = [sentencesIn(segmented), sentencesIn(target)];
    // A target that marks no sentences translates the whole paragraph.
    if (sources.length === 0 || (targets.length === 0 && textWithin(target).trim()))
      return [{ source, target, ...scopes }];
    const byId = new Map(targets.map((sentence) => [sentence.attributes.mid, sentence]));
    return sources.map((sentence, index) => {
      const { mid } = sentence.attributes;
      return { source: sentence, target: mid === undefined ? targets[index] : byId.get(mid), ...scopes };
    });
  });
}

/** The native codes that XLIFF 2 and Phrase keep beside a unit's text. */
function nativeCodes(unit: XmlElement): Map<string | undefined, string> {
  const codes = [
    ...childrenNamed(childNamed(unit, "originalData"), "data"),
    ...childrenNamed(childNamed(unit, "tunit-metadata"), "mark"),
  ];
  return new Map(codes.map((code) => [code.attributes.id, textWithin(childNamed(code, "content") ?? code)]));
}

/** Phrase writes a lone tag as the text `{1}`, and `{j}` where it has joined two segments. */
function withPhraseTags(element: XmlElement): XmlElement {
  const children = element.children.flatMap<XmlElement | string>((child) =>
    typeof child === "string"
      ? child
          .replaceAll("{j}", " ")
          .split(/\{(\d+)\}/)
          .map((piece, at) => (at % 2 ? { ...element, name: "x", attributes: { id: piece }, children: [] } : piece))
      : [child],
  );
  return { ...element, children };
}

function unitsOf(path: string, unit: XmlElement, ancestors: readonly XmlElement[]): TranslationUnit[] {
  const inherited = (scope: XmlElement[], name: string) =>
    (scope.findLast(({ attributes }) => attributes[name]) ?? ancestors.findLast(({ attributes }) => attributes[name]))
      ?.attributes[name];
  const isPhrase = ancestors[0]!.attributes["xmlns:m"]?.includes("memsource") || /\.mxliff$/i.test(path);
  const writer = new InlineWriter(nativeCodes(unit));
  function variant(element: XmlElement | undefined, scope: XmlElement[], names: [string, string]) {
    const content = element && isPhrase ? withPhraseTags(element) : element;
    return {
      text: writer.write(content, inherited(scope, "xml:space") === "preserve"),
      language: usualCase(inherited([], names[0]) ?? inherited([], names[1]) ?? scope[2]!.attributes["xml:lang"]),
    };
  }
  return segmentsOf(path, unit).flatMap(({ sourceScope, targetScope, ...elements }, index) => {
    const source = variant(elements.source, sourceScope, ["source-language", "srcLang"]);
    if (inherited(sourceScope, "translate") === "no" || !withoutMarkup(source.text).text.trim()) return [];
    const target = variant(elements.target, targetScope, ["target-language", "trgLang"]);
    const state = inherited(targetScope, "state") ?? "";
    // Tools fill an open segment with its source. Engines fill it in, and often leave its state as it was.
    if (/^(new|initial|needs-translation)$/.test(state) && target.text === source.text) target.text = "";
    const { id } = unit.attributes;
    return {
      id: id ? (index > 0 ? `${id}/${index + 1}` : id) : null,
      line: sourceScope[1]!.line,
      source,
      targets: [state === "needs-translation" ? { ...target, isDraft: true } : target],
    };
  });
}

/** The translatable segments of an XLIFF 1.2 or 2 file. Ids name their `<file>` too where there are several. */
export async function readXliff(path: string): Promise<TranslationUnit[]> {
  const files = new Map<XmlElement | undefined, TranslationUnit[]>();
  await readXmlRecords(path, { root: "xliff", records: ["unit", "trans-unit"] }, (unit, ancestors) => {
    if (!ancestors.every(({ name }) => STRUCTURE.has(name))) return;
    // A converted PO file keeps its header as a unit.
    if (unit.attributes.restype === "x-gettext-domain-header") return;
    const units = files.get(ancestors[1]) ?? [];
    files.set(ancestors[1], units);
    for (const found of unitsOf(path, unit, ancestors)) units.push(found);
  });
  const seen = new Map<string, number>();
  return [...files].flatMap(([file, units], index) => {
    const name = file?.attributes.id ?? file?.attributes.original ?? "";
    for (const unit of units) {
      if (files.size > 1)
        Object.assign(unit, { document: name || String(index + 1), id: unit.id && `${name}/${unit.id}` });
      if (unit.id === null) continue;
      // Files that people edit, or that tools join, repeat ids.
      const count = (seen.get(unit.id) ?? 0) + 1;
      seen.set(unit.id, count);
      if (count > 1) unit.id += ` #${count}`;
    }
    return units;
  });
}
