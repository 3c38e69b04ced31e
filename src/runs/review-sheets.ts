import { csvPieces } from "../formats/table/csv-writer.js";
import { REVIEW_RATING } from "../formats/translations/ratings.js";
import type { TranslationsRecord } from "../record/translations.js";
import { checksum, isUntouched, type Ledger } from "./ownership.js";

const SHEET_COLUMNS = ["language", "segment", "solution", "source", "translation", REVIEW_RATING];

/** Labels are the user's text. The prefix keeps clear of names such as `con`, which Windows reserves. */
const stemOf = (id: string) => `review/sheet-${id.replace(/[^\w-]+/g, "_").slice(0, 60)}`;

/**
 * Chooses a file for each review sheet. One that people have filled in stays as it is: `kept` where it began as
 * this very sheet, and otherwise the new sheet takes the next free name.
 */
export async function placeReviewSheets({ languages }: TranslationsRecord, folder: string, ledger: Ledger) {
  const sheets = new Map<string, string[]>();
  const kept: Ledger["files"] = {};
  const taken = new Set<string>();
  for (const { id, review } of languages) {
    if (review === null) continue;
    const contents = [...csvPieces(review.rows, SHEET_COLUMNS)];
    const blank = await checksum(contents);
    for (let number = 1; ; number++) {
      const name = `${stemOf(id)}${number > 1 ? `.${number}` : ""}.csv`;
      // Some file systems ignore letter case.
      if (taken.has(name.toLowerCase())) continue;
      if (await isUntouched(folder, name, ledger)) sheets.set(name, contents);
      else if (ledger.files[name]?.includes(blank)) kept[name] = [blank];
      else continue;
      taken.add(name.toLowerCase());
      break;
    }
  }
  return { sheets, kept };
}
