const PIECE_LENGTH = 2 ** 20;

/**
 * A record as indented JSON. It comes in pieces, because a million scored rows are longer than a string can be.
 * Each list of numbers takes one line, and the controls that JSON allows are escaped as well.
 */
export function* jsonPieces(record: object): Generator<string> {
  let piece = "{";
  const fields = Object.entries(record).filter(([, value]) => value !== undefined);
  for (const [field, [key, value]] of fields.entries()) {
    piece += `${field > 0 ? "," : ""}\n  ${JSON.stringify(key)}: `;
    if (!Array.isArray(value) || value.length === 0) {
      piece += format(value, "\n  ");
      continue;
    }
    for (const [index, item] of value.entries()) {
      piece += `${index > 0 ? "," : "["}\n    ${format(item, "\n    ")}`;
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = "";
    }
    piece += "\n  ]";
  }
  yield `${piece}\n}\n`;
}

function format(value: unknown, newline: string): string {
  return JSON.stringify(value, null, 2)
    .replace(/\n +(?=[-\dn])|(?<=[\dl])\n *(?=\])/g, "")
    .replaceAll("\n", newline)
    .replace(
      /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
      (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}
