/** Users' text on one line, without anything that a terminal would obey: escape codes and direction overrides. */
export function plain(text: string): string {
  return text.replace(/[\t\n\r\u2028\u2029]/g, " ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function plainLines(text: string): string {
  return text.split("\n").map(plain).join("\n");
}

/** Minus signs and ranges as a keyboard has them, so that figures can be searched for and copied. */
export const ascii = (text: string): string => text.replace(/[−–]/g, "-");
