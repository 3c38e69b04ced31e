import { describeLanguage } from "../../catalog/describe.js";
import { findLanguages } from "../../catalog/find.js";
import { badInput } from "../input.js";
import { childrenNamed, readXmlRecords } from "../text/xml-tree.js";
import { InlineWriter } from "./inline.js";
import { type TranslationUnit, usualCase, type Variant } from "./unit.js";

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
  let headerSource: string | null = null;
  await readXmlRecords(path, { root: "tmx", records: ["header", "tu", "seg"] }, (record) => {
    const declared = usualCase(record.attributes.srclang);
    const stray = (line: number) => badInput(`${path}, line ${line}`, "this <seg> is in no <tuv> with a language.");
    if (record.name === "header") headerSource = declared;
    if (record.name === "seg" || childrenNamed(record, "seg").length > 0) throw stray(record.line);
    const writer = new InlineWriter();
    const variants = childrenNamed(record, "tuv").flatMap((variant) =>
      childrenNamed(variant, "seg").map((segment) => {
        const language = usualCase(variant.attributes["xml:lang"] ?? variant.attributes.lang);
        if (!language) throw stray(segment.line);
        return { text: writer.write(segment), language };
      }),
    );
    const source = sourceAmong(variants, declared ?? headerSource);
    if (source)
      units.push({ id: null, line: record.line, source, targets: variants.filter((variant) => variant !== source) });
  });
  return units;
}
