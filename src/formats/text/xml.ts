import { badInput, LIMITS, overLimit } from "../input.js";

export type XmlAttributes = Record<string, string | undefined>;

/** Element names come without their namespace prefix. */
export interface XmlHandlers {
  open(name: string, attributes: XmlAttributes, line: number): void;
  text?(text: string): void;
  close?(name: string): void;
}

const localName = (name: string) => name.slice(name.indexOf(":") + 1);

/** Streams well-formed XML. No DTD is read, so only XML's five own entities and numbered ones are expanded. */
export async function parseXml(place: string, pieces: AsyncIterable<string>, handlers: XmlHandlers): Promise<void> {
  const { SaxesParser } = await import("saxes");
  const parser = new SaxesParser();
  const here = () => `${place}, line ${parser.line}`;
  let depth = 0;
  let sinceTag = 0;
  parser.on("error", ({ message }) => {
    throw badInput(here(), `this is not well-formed XML: ${message.replace(/^\d+:\d+: /, "")}`);
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > LIMITS.nesting) throw overLimit(here(), "the nesting", LIMITS.nesting, "levels");
    sinceTag = 0;
    handlers.open(localName(name), attributes as XmlAttributes, parser.line);
  });
  parser.on("text", (text) => handlers.text?.(text));
  parser.on("cdata", (text) => handlers.text?.(text));
  parser.on("closetag", ({ name }) => {
    depth--;
    handlers.close?.(localName(name));
  });
  for await (const piece of pieces) {
    sinceTag += piece.length;
    parser.write(piece);
    if (sinceTag > LIMITS.lineLength) throw overLimit(here(), "the text", LIMITS.lineLength, "characters");
  }
  parser.close();
}
