import { badInput, LIMITS, overLimit } from "../input.js";

export type XmlAttributes = Record<string, string | undefined>;

/** Element names come without their namespace prefix. */
export interface XmlHandlers {
  open(name: string, attributes: XmlAttributes, line: number): void;
  text?(text: string): void;
  close?(name: string): void;
}

const localName = (name: string) => name.slice(name.indexOf(":") + 1);

/** The name of the first element, in a text that starts as XML or HTML does. */
export function xmlRoot(start: string): string | undefined {
  const elements = start.replace(/<!--.*?(-->|$)|<\?[^>]*>|<!DOCTYPE[^[>]*(\[.*?\]\s*)?>/gis, "");
  return /^\s*<(?:[\w-]+:)?([\w-]+)[\s/>]/.exec(elements)?.[1];
}

/** XLIFF carries the whole original document in these. */
const EMBEDDED = /(^|:)(internal-file|skeleton)$/;

/** XML forbids control characters and halves of surrogate pairs, but tools write both. A control parts two words. */
const mended = (text: string): string =>
  text
    .replace(/&#(x[\da-f]{1,4}|\d{1,5});/gi, (_, number) => String.fromCharCode(Number(`0${number}`)))
    .replace(/[^\P{Cc}\t\n\r]|\p{Cs}/gu, " ");

/** Streams well-formed XML. No DTD is read, so only XML's five own entities and numbered ones are expanded. */
export async function parseXml(place: string, pieces: AsyncIterable<string>, handlers: XmlHandlers): Promise<void> {
  const { SaxesParser } = await import("saxes");
  const parser = new SaxesParser();
  const here = () => `${place}, line ${parser.line}`;
  let depth = 0;
  let sinceTag = 0;
  let hasOddCharacters = false;
  let isEmbedded = false;
  function take(text: string): void {
    handlers.text?.(hasOddCharacters ? mended(text) : text);
  }
  parser.on("error", ({ message }) => {
    hasOddCharacters = /disallowed character\.|malformed character entity/.test(message);
    if (hasOddCharacters) return;
    throw badInput(here(), `this is not well-formed XML: ${message.replace(/^\d+:\d+: /, "")}`);
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > LIMITS.nesting) throw overLimit(here(), "the nesting", LIMITS.nesting, "levels");
    sinceTag = 0;
    isEmbedded = EMBEDDED.test(name);
    // Without a handler, the parser does not collect the text.
    if (isEmbedded) parser.off("text");
    else parser.on("text", take);
    handlers.open(localName(name), attributes as XmlAttributes, parser.line);
  });
  parser.on("cdata", take);
  parser.on("closetag", ({ name }) => {
    depth--;
    if (isEmbedded) [isEmbedded, sinceTag] = [false, 0];
    parser.on("text", take);
    handlers.close?.(localName(name));
  });
  for await (const piece of pieces) {
    sinceTag += piece.length;
    parser.write(piece);
    const limit = isEmbedded ? LIMITS.expandedBytes : LIMITS.lineLength;
    if (sinceTag > limit) throw overLimit(here(), "the text", limit, "characters");
  }
  parser.close();
}
