import { badInput, LIMITS, overLimit } from "../input.js";
import { streamText } from "./decode.js";
import { parseXml, type XmlAttributes } from "./xml.js";

export interface XmlElement {
  name: string;
  attributes: XmlAttributes;
  line: number;
  children: (XmlElement | string)[];
}

/**
 * Hands over each element that `records` names, whole, with the elements around it from the root down. Those have no
 * children, so a file of any size needs the memory of one record.
 */
export async function readXmlRecords(
  path: string,
  { root, records }: { root: string; records: readonly string[] },
  take: (record: XmlElement, ancestors: readonly XmlElement[]) => void,
): Promise<void> {
  const open: XmlElement[] = [];
  let record: XmlElement | undefined;
  let size = 0;
  function append(child: XmlElement | string): void {
    size += typeof child === "string" ? child.length : child.name.length;
    if (size > LIMITS.lineLength)
      throw overLimit(`${path}, line ${record!.line}`, `the <${record!.name}>`, LIMITS.lineLength, "characters");
    open.at(-1)!.children.push(child);
  }
  await parseXml(path, streamText(path), {
    open(name, attributes, line) {
      if (open.length === 0 && name !== root) throw badInput(path, `expected <${root}>, not <${name}>.`);
      const element = { name, attributes, line, children: [] };
      if (record) append(element);
      else if (records.includes(name)) [record, size] = [element, 0];
      open.push(element);
    },
    text: (text) => record && append(text),
    close() {
      if (open.pop() !== record) return;
      take(record!, open);
      record = undefined;
    },
  });
}

export const childrenNamed = (parent: XmlElement | undefined, name: string): XmlElement[] =>
  parent?.children.filter((child): child is XmlElement => typeof child !== "string" && child.name === name) ?? [];

export const childNamed = (parent: XmlElement | undefined, name: string): XmlElement | undefined =>
  childrenNamed(parent, name)[0];

export const textWithin = (node: XmlElement | string | undefined): string =>
  typeof node === "object" ? node.children.map(textWithin).join("") : (node ?? "");
