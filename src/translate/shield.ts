// Hides a text's placeholders and tags in markup that is both XML and HTML, which translation services leave alone.

import { protectedSpans } from "../formats/translations/markup.js";

/** Its contents are shown to the service, and are not to be translated. */
export const KEPT_TAG = "span";
/** Stands for a pair of tags, and moves with the words between them. */
export const PAIR_TAG = "i";

export interface Shielded {
  sent: string;
  restore(reply: string): string;
}

/** HTML would fold these into a space, or XML refuse them. */
const SPACING = /(\s*[\p{Cc}\u2028\u2029][\s\p{Cc}]*)/u;
const MARK =
  /<span\b[^>]*?\bid="(\d+)"[^>]*?(?:\/>|>.*?<\/span>)|<(i|img|br)\b[^>]*?\bid="(\d+)"[^>]*>|<\/(i|img|br)>|&(#?\w+);/gs;
const ENTITIES = new Map(Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" }));

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function shield(text: string): Shielded {
  const parts: string[] = [];
  /** By a mark's id: what it stands for, and for a pair its closing tag. */
  const hidden: [opening: string, closing?: string][] = [];
  const open: { name: string; id: number; part: number }[] = [];
  const hide = (original: string) => hidden.push([original]) - 1;

  function addText(plain: string): void {
    for (const [at, piece] of plain.split(SPACING).entries())
      parts.push(at % 2 ? `<br id="${hide(piece)}"/>` : escaped(piece));
  }

  function addCode(code: string): void {
    const [, slash, name] = /^<(\/?)([\w:-]+)/.exec(code) ?? [];
    const opened = slash ? open.findLastIndex((tag) => tag.name === name) : -1;
    if (name === undefined) {
      parts.push(
        `<${KEPT_TAG} translate="no" id="${hide(code)}">${escaped(code.replace(/\p{Cc}/gu, " "))}</${KEPT_TAG}>`,
      );
    } else if (opened >= 0) {
      // Tags that were opened since stay single, so the markup is always well nested.
      const { id, part } = open.splice(opened)[0]!;
      hidden[id]!.push(code);
      parts[part] = `<${PAIR_TAG} id="${id}">`;
      parts.push(`</${PAIR_TAG}>`);
    } else {
      const id = hide(code);
      if (!slash && !code.endsWith("/>")) open.push({ name, id, part: parts.length });
      parts.push(`<img id="${id}"/>`);
    }
  }

  let done = 0;
  for (const [start, end] of protectedSpans(text)) {
    addText(text.slice(done, start));
    addCode(text.slice(start, end));
    done = end;
  }
  addText(text.slice(done));

  function restore(reply: string): string {
    const closings: string[] = [];
    return reply.replace(MARK, (mark, kept?: string, tag?: string, id?: string, closed?: string, entity?: string) => {
      if (entity) return ENTITIES.get(entity) ?? numbered(entity) ?? mark;
      if (closed) return closed === PAIR_TAG ? (closings.pop() ?? "") : "";
      const [opening, closing = ""] = hidden[Number(kept ?? id)] ?? [""];
      if (tag !== PAIR_TAG) return opening;
      if (mark.endsWith("/>")) return opening + closing;
      closings.push(closing);
      return opening;
    });
  }
  return { sent: parts.join(""), restore };
}

function numbered(entity: string): string | undefined {
  const point = entity.startsWith("#") ? Number(`0${entity.slice(1)}`) : Number.NaN;
  return point <= 0x10ffff ? String.fromCodePoint(point) : undefined;
}
