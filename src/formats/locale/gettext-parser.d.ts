// The package ships no types.
declare module "gettext-parser" {
  interface PoEntry {
    msgctxt?: string;
    msgid: string;
    msgid_plural?: string;
    msgstr?: string[];
    comments?: { flag?: string };
  }
  interface PoFile {
    headers?: Record<string, string | undefined>;
    /** By context, then by `msgid`. Obsolete entries are elsewhere. */
    translations: Record<string, Record<string, PoEntry>>;
  }
  const po: { parse(text: string): PoFile };
}
