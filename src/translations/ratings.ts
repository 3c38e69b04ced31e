import { matchLanguage } from "../catalog/find.js";
import { LingrankError } from "../errors.js";
import { type RatingOptions, readHumanRatings } from "../formats/translations/human.js";
import type { HumanRating } from "../formats/translations/table.js";
import { counted } from "../units.js";
import { assemblePanel, type Panel } from "./human.js";
import type { Input } from "./input.js";
import { decodeReview, isReviewCode } from "./review.js";

/** Reads ratings and filled review sheets, and gives each language of the input its own. */
export async function readPanels(
  files: readonly string[],
  input: Input,
  options: RatingOptions,
): Promise<Map<string, Panel>> {
  const all = (await Promise.all(files.map((file) => readHumanRatings(file, options)))).flat();
  const labels = [...new Set(all.map(({ language }) => language))];
  const panels = new Map<string, Panel>();
  for (const field of input.fields) {
    // Only a label that is nobody's own may be matched loosely: distinct languages never merge.
    const label = labels.includes(field.id) ? field.id : matchLanguage(field.id, labels);
    if (label === null || (label !== field.id && matchLanguage(label, [...input.whole.keys()]) !== field.id)) continue;
    const ratings = resolveNames(
      all.filter(({ language }) => language === label),
      field.id,
      input,
    );
    const panel = assemblePanel(ratings.filter(({ solution }) => field.solutions.includes(solution)));
    if (panel) panels.set(field.id, panel);
  }
  if (files.length > 0 && panels.size === 0) {
    const found = all.length === 0 ? "holds no ratings" : `rates ${labels.join(", ")}`;
    throw new LingrankError(
      "bad-input",
      `${files.join(", ")} ${found}, and in no language of this run does it rate two of the solutions. ` +
        "Check the names of languages and solutions; a review sheet fits only the translations it was made from.",
    );
  }
  return panels;
}

function resolveNames(ratings: readonly HumanRating[], language: string, { whole, warnings }: Input): HumanRating[] {
  const table = whole.get(language)!;
  const coded = ratings.filter(({ solution }) => isReviewCode(solution));
  const named = ratings.filter(({ solution }) => !isReviewCode(solution));
  const strangers = new Set(named.map(({ solution }) => solution).filter((name) => !table.solutions.includes(name)));
  if (strangers.size > 0)
    warnings.push(`${language}: ratings of ${[...strangers].join(", ")} match no solution and are left out.`);
  if (coded.length === 0) return named;

  const { ratings: decoded, stale } = decodeReview(table, coded);
  if (stale > 0)
    warnings.push(
      `${language}: ${counted(stale, "rating")} left out, because the translations have changed since the sheet was made.`,
    );
  return [...named, ...decoded];
}
