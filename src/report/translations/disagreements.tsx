import { decimal, RIGHT_TO_LEFT, shortened } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import { quotedScores } from "../../present/translations.js";
import type { Disagreement, GatedLanguage, QuotedTranslation, SegmentPair } from "../../record/translations.js";
import { Name } from "../parts/names.js";
import type { Section } from "../run-page.js";

const MOST_SHOWN = 3;
const LONGEST_TEXT = 1500;

export function disagreementsSection(languages: readonly Labelled<GatedLanguage>[]): Section | false {
  const worst = languages
    .flatMap((language) =>
      language.disagreements
        .filter(({ source }) => source !== null)
        .slice(0, 1)
        .map((found) => ({ language, found })),
    )
    .sort((a, b) => a.found.correlation - b.found.correlation)
    .slice(0, MOST_SHOWN);
  return (
    languages.length > 1 &&
    worst.length > 0 && {
      title: "Disagreements",
      lead: "The segments where the metrics disagree most, and the translation that each favours. A speaker can tell from these which to believe. Each language below has more.",
      body: worst.map((props) => <Segment {...props} />),
    }
  );
}

export function Segment({ language, found }: { language: Labelled<GatedLanguage>; found: Disagreement }) {
  const note = `${language.label}; correlation ${decimal(found.correlation, 2)} over ${found.translations} translations`;
  return <Quotes {...found} translations={found.favourites} code={language.code} note={note} />;
}

interface QuotesProps extends SegmentPair {
  /** `metric` is the one that favours it. */
  translations: (QuotedTranslation & { metric?: string })[];
  code: string | null;
  note?: string;
}

export const Quotes = ({ segment, source, translations, code, note }: QuotesProps) => (
  <div class="segment">
    <p>
      Segment <bdi>{shortened(segment, 40)}</bdi> <small>{note}</small>
    </p>
    {source !== null && (
      <blockquote dir={directionOf(source)} lang="">
        {shortened(source, LONGEST_TEXT)}
      </blockquote>
    )}
    <div class="panels of-2">
      {translations.map(({ metric, solution, translation, scores }) => (
        <div>
          <p>
            {metric && (
              <>
                <bdi>{metric}</bdi> favours{" "}
              </>
            )}
            <Name>{solution}</Name> <small>{quotedScores(scores)}</small>
          </p>
          {translation !== null && (
            <blockquote dir={directionOf(translation)} lang={code ?? ""}>
              {shortened(translation, LONGEST_TEXT)}
            </blockquote>
          )}
        </div>
      ))}
    </div>
  </div>
);

/** By most letters: a browser goes by the first, and an Arabic sentence may well open with a Latin name. */
function directionOf(text: string): "rtl" | "auto" {
  const letters = text.replace(/\P{L}/gu, "");
  return 2 * letters.replace(RIGHT_TO_LEFT, "").length < letters.length ? "rtl" : "auto";
}
