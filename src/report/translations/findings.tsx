import { counted } from "../../present/format.js";
import type { Standing, TranslationsRecord } from "../../record/translations.js";
import type { GatedLanguage } from "../../record/translations-language.js";
import { whole } from "../format.js";
import type { Labelled } from "../labels.js";
import { Name, Names } from "../parts/names.js";
import { failedOutputs } from "./faults.js";

type Languages = readonly Labelled<GatedLanguage>[];

/** The solutions that none beats significantly. Embeddings do not support an order among them, so it is by name. */
export function leadersOf({ ranking, rankedBy }: GatedLanguage): string[] {
  const leaders = (ranking ?? []).filter(({ rank }) => rank.best === 1).map(({ solution }) => solution);
  return rankedBy?.kind === "embedding" ? leaders.sort() : leaders;
}

export function translationsHeadline(languages: Languages, overall: readonly Standing[]) {
  const ranked = languages.filter(({ ranking }) => ranking !== null);
  const [first] = ranked;
  if (!first) {
    return (
      <>
        The metrics cannot tell which solution is best in{" "}
        {languages.length > 3 ? `any of ${languages.length} languages` : <Names of={languages} joiner="or" />}
      </>
    );
  }
  if (ranked.length === 1) {
    const leaders = leadersOf(first);
    const language = <bdi>{first.label}</bdi>;
    const isTie = leaders.length > 1 && leaders.length === first.ranking!.length;
    if (isTie) return <>No solution is clearly better than another in {language}</>;
    return (
      <>
        <Names of={leaders} most={3} /> {leaders.length > 1 ? "share the lead" : "is best"} in {language}
      </>
    );
  }
  const reach = `Solutions can be ranked in ${ranked.length === languages.length ? "all" : `${ranked.length} of`} ${languages.length} languages`;
  const [top, next] = overall;
  const isAhead = top && next && top.strength > next.strength && top.wins > 0;
  return isAhead ? (
    <>
      {reach}, and <Name>{top.solution}</Name> has the best record
    </>
  ) : (
    reach
  );
}

export function translationsFindings(languages: Languages, { overall, pairs }: TranslationsRecord) {
  const ranked = languages.filter(({ ranking }) => ranking !== null);
  const unranked = languages.filter(({ ranking }) => ranking === null);
  const rankedBy = (kind: string) => ranked.filter((language) => language.rankedBy?.kind === kind);
  const clear = ranked.filter((language) => leadersOf(language).length === 1);
  const idle = Object.keys(pairs).filter((pair) => !pairs[pair]!.ran);
  const failed = languages
    .flatMap(({ solutions }) => solutions)
    .reduce((sum, faults) => sum + failedOutputs(faults), 0);
  const steadiest = overall.toSorted((a, b) => b.unbeatenIn - a.unbeatenIn)[0];
  return [
    (languages.length === 1 || ranked.length === 1) && (ranked[0] ?? languages[0]!).explanation,
    ranked.length > 1 && steadiest && (
      <>
        <Name>{steadiest.solution}</Name> is unbeaten in {steadiest.unbeatenIn} of the{" "}
        {counted(steadiest.languages, "ranked language")} that it covers.
      </>
    ),
    ranked.length > 1 &&
      (clear.length === ranked.length ? (
        "Each ranked language has one clear winner."
      ) : (
        <>
          There is one clear winner in {clear.length || "none"} of the ranked languages. In{" "}
          {clear.length > 0 ? `the other ${ranked.length - clear.length}` : "each"}, several solutions share the lead.
        </>
      )),
    languages.length > 1 && unranked.length > 0 && (
      <>
        There is no ranking in <Names of={unranked} most={6} />, where the metrics cannot tell.
      </>
    ),
    languages.length > 1 && rankedBy("embedding").length > 0 && (
      <>
        In <Names of={rankedBy("embedding")} /> the ranking rests on embeddings alone, which show only large gaps.
      </>
    ),
    languages.length > 1 && rankedBy("human").length > 0 && (
      <>
        In <Names of={rankedBy("human")} /> the ranking comes from people's ratings.
      </>
    ),
    failed > 0 && (
      <>
        {whole(failed)} {failed > 1 ? "outputs were" : "output was"} empty or left untranslated.
      </>
    ),
    idle.length > 0 && (
      <>
        The <Names of={idle} /> {idle.length > 1 ? "pairs" : "pair"} of metrics did not run.
      </>
    ),
  ];
}
