import { textWithin, type XmlElement } from "../text/xml-tree.js";
import { isPlaceholder, withoutMarkup } from "../translations/markup.js";

/** XLIFF's and TMX's inline elements, by the tag that stands for each. Any other only marks a stretch of text. */
const TAGS = new Map(
  Object.entries({ g: "g pc hi", x: "x ph it ut", bx: "bx bpt sc", ex: "ex ept ec" }).flatMap(([tag, names]) =>
    names.split(" ").map((name) => [name, tag] as const),
  ),
);

/** Angular names the values of its messages like this. */
const ANGULAR_VALUE = /^(INTERPOLATION|PH|ICU)(_\d+)?$/;

/** A tracked deletion of Trados or memoQ. */
export const isDeleted = ({ attributes }: XmlElement): boolean =>
  /^x-sdl-(feedback-)?deleted$/.test(attributes.mtype ?? "") || attributes["mq:tctype"] === "del";

/** Writes the content of one unit's sources and targets as text with simple tags. */
export class InlineWriter {
  /** By id, the placeholders met so far. A target often names them by id alone. */
  private readonly placeholders = new Map<string, string>();
  /** TMX pairs an `<ept>` with its `<bpt>` by `i`, which may differ between the languages. */
  private readonly opened = new Map<string | undefined, string | undefined>();

  /** `data` holds, by id, the native codes that the unit keeps apart from its text. */
  constructor(private readonly data?: ReadonlyMap<string | undefined, string>) {}

  /** Unless the file asks to preserve them, line breaks and indentation are the XML's layout. */
  write(element: XmlElement | undefined, preserveSpace = false): string {
    const text = element ? this.content(element) : "";
    return preserveSpace ? text : text.replace(/[ \t\r\n]{2,}|[\t\r\n]/g, " ").trim();
  }

  private content({ children }: XmlElement): string {
    return children.map((child) => (typeof child === "string" ? child : this.element(child))).join("");
  }

  private element(element: XmlElement): string {
    const { name, attributes } = element;
    if (isDeleted(element)) return "";
    // A <cp> is a control character that XML cannot hold.
    if (name === "cp") return " ";
    const tag = name === "it" && attributes.pos ? (/open|begin/.test(attributes.pos) ? "bx" : "ex") : TAGS.get(name);
    if (!tag) return this.content(element);
    if (name === "bpt") this.opened.set(attributes.i, attributes.x);
    const id = attributes.id ?? attributes.startRef ?? (name === "ept" ? this.opened.get(attributes.i) : attributes.x);
    const start = id ? `<${tag} id="${id.replace(/[\s"'<>/]/g, "_")}"` : `<${tag}`;
    if (tag === "g") return `${start}>${this.content(element)}</g>`;
    if (tag === "x") return this.placeholder(element, id) ?? `${start}/>`;
    // A native <p> or <li> keeps the words around it apart.
    return withoutMarkup(`a${textWithin(element)}b`).text === "a b" ? `${start}/> ` : `${start}/>`;
  }

  /** What a code stands for, if that is a value in the sentence and no formatting. */
  private placeholder(element: XmlElement, id: string | undefined): string | undefined {
    const { attributes } = element;
    const content = textWithin(element).trim();
    const key = attributes.equiv && ANGULAR_VALUE.test(attributes.equiv) ? attributes.equiv : id;
    if (!content && key && this.placeholders.has(key)) return this.placeholders.get(key);
    const spellings = [
      // memoQ wraps the native code in an element of its own.
      /^<mq:rxt\b.*?\sval="([^"]*)"/.exec(content)?.[1] ?? content,
      attributes["equiv-text"] ?? attributes.disp ?? attributes.equiv,
      this.data?.get(attributes.dataRef ?? id),
      key && ANGULAR_VALUE.test(key) ? `{${key}}` : undefined,
    ];
    const found = spellings.find((text) => text && isPlaceholder(text));
    if (found && key) this.placeholders.set(key, found);
    return found;
  }
}
