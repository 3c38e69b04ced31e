import { REVIEW_RATING } from "../formats/table/column-names.js";
import { csvPieces } from "../formats/table/csv-writer.js";
import type { ReviewSheet, TranslationsRecord } from "../record/translations.js";
import { checksum, isUntouched, type Ledger } from "./ownership.js";

const COLUMNS = ["language", "segment", "solution", "source", "translation"] as const;

const INSTRUCTIONS = [
  "How to rate these translations",
  'Open the sheet "Translations". Each row is one translation of the source text beside it, and the rows with the same segment number translate the same text.',
  "Read all of a segment's translations, then give each a whole number from 0 to 100 in the last column. Judge the meaning first, and then the language.",
  "100: all of the meaning is there, and it reads as a native speaker would write it.",
  "About 70: the meaning is there, with small mistakes or awkward wording.",
  "About 35: part of the meaning is wrong or missing.",
  "0: empty, untranslated, or unrelated to the source.",
  "Give equally good translations the same number. If you cannot judge a segment, leave all of its rows empty.",
  "The order of the rows and the codes say nothing about who made a translation. Do not change any other column.",
  "Work alone, in a copy of your own, and send it back as xlsx.",
];

type Contents = readonly (string | Uint8Array)[];

/** The same sheet by file extension. */
async function formsOf({ rows }: ReviewSheet): Promise<[extension: string, contents: Contents][]> {
  const { xlsxBytes } = await import("../formats/table/xlsx-writer.js");
  const header = [...COLUMNS, REVIEW_RATING];
  const workbook = xlsxBytes([
    { name: "Instructions", widths: [100], rows: INSTRUCTIONS.map((line) => [line]) },
    {
      name: "Translations",
      widths: [11, 10, 20, 60, 60, 16],
      rows: [header, ...rows.map((row) => [...COLUMNS.map((column) => row[column]), ""])],
      check: {
        least: 0,
        most: 100,
        message: "Give a whole number from 0 (worst) to 100 (best), without a per cent sign.",
      },
    },
  ]);
  return [
    ["csv", [...csvPieces(rows, header)]],
    ["xlsx", [workbook]],
  ];
}

/** Labels are the user's text. The prefix keeps clear of names such as `con`, which Windows reserves. */
const stemOf = (id: string, round: number) =>
  `review/sheet-${id.replace(/[^\w-]+/g, "_").slice(0, 60)}${round > 1 ? `-round${round}` : ""}`;

/**
 * Chooses the files for each review sheet. One that people have filled in stays as it is: `kept` where it began as
 * this very sheet, and otherwise the new sheet takes the next free name.
 */
export async function placeReviewSheets({ languages }: TranslationsRecord, folder: string, ledger: Ledger) {
  const sheets = new Map<string, Contents>();
  const kept: Ledger["files"] = {};
  const taken = new Set<string>();
  for (const { id, review } of languages) {
    if (review === null) continue;
    const forms = await formsOf(review);
    for (let number = 1; ; number++) {
      const stem = `${stemOf(id, review.round)}${number > 1 ? `.${number}` : ""}`;
      const files = await Promise.all(
        forms.map(async ([extension, contents]) => {
          const name = `${stem}.${extension}`;
          return { name, contents, blank: await checksum(contents), isFree: await isUntouched(folder, name, ledger) };
        }),
      );
      // Some file systems ignore letter case.
      if (taken.has(stem.toLowerCase())) continue;
      if (!files.every(({ name, blank, isFree }) => isFree || ledger.files[name]?.includes(blank))) continue;
      for (const { name, contents, blank, isFree } of files) {
        if (isFree) sheets.set(name, contents);
        else kept[name] = [blank];
      }
      taken.add(stem.toLowerCase());
      break;
    }
  }
  return { sheets, kept };
}
