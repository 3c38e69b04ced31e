import type { RunNamer } from "../../present/compare.js";
import { counted, finePercent, hundredths, lastPart } from "../../present/format.js";
import type { CompareRecord } from "../../record/compare.js";
import { labelled } from "../labels.js";
import { Name, Names } from "../parts/names.js";

/** Drops the owners from the runs' labels, as long as that keeps them apart. */
export function shortLabels({ runs }: CompareRecord): RunNamer {
  return new Set(runs.map(({ label }) => lastPart(label))).size === runs.length ? lastPart : (label) => label;
}

export function compareHeadline(record: CompareRecord) {
  const { runs, languages, changes } = record;
  const short = shortLabels(record);
  const all = counted(languages.length, "language");
  if (languages.some(({ winners }) => winners)) {
    const wins = runs.map(
      ({ label }) => languages.filter(({ winners }) => winners?.length === 1 && winners[0] === label).length,
    );
    const most = Math.max(...wins);
    const leaders = runs.filter((_, index) => wins[index] === most).map(({ label }) => short(label));
    if (most === 0) return `No model is clearly best in any of ${all}`;
    return (
      <>
        <Names of={leaders} /> {leaders.length > 1 ? "are each" : "is"} clearly best in {most} of {all}
      </>
    );
  }
  const [change] = changes;
  if (changes.length === 1 && change?.validated && change.languages.length > 0) {
    const count = (verdict: string) => change.languages.filter((language) => language.verdict === verdict).length;
    const [run, base] = [<Name>{short(change.run)}</Name>, <bdi>{short(change.base)}</bdi>];
    if (count("gain") + count("loss") === 0)
      return (
        <>
          {run} shows no clear change from {base} in any language
        </>
      );
    return (
      <>
        {run} gains in {counted(count("gain"), "language")} and loses in {count("loss")}, compared with {base}
      </>
    );
  }
  return (
    <>
      <Names of={runs.map(({ label }) => short(label))} most={3} />, side by side in {all}
    </>
  );
}

export function compareFindings(record: CompareRecord) {
  const { changes, pairs, maxDrop } = record;
  const short = shortLabels(record);
  const moves = changes
    .filter(({ validated }) => validated)
    .map(({ run, base, languages, english }) => {
      const having = (verdict: string) => labelled(languages).filter((language) => language.verdict === verdict);
      const [losses, gains] = [having("loss"), having("gain").reverse()];
      const where = (some: typeof gains) => (some.length > 0 ? <Names of={some} /> : "no language");
      return (
        <>
          <Name>{short(run)}</Name> is significantly ahead of <Name>{short(base)}</Name> in {where(gains)}, and behind
          it in {where(losses)}.
          {english &&
            ` Its accuracy in English went from ${finePercent(english.before.value)} to ${finePercent(english.after.value)} (${english.verdict}).`}
        </>
      );
    });
  const correlations = pairs.flatMap(({ spearman }) => spearman ?? []).sort((a, b) => a - b);
  const range = [...new Set([correlations[0], correlations.at(-1)].map(hundredths))].join(" to ");
  return [
    maxDrop &&
      (maxDrop.exceeded.length === 0 ? (
        <>
          <b>Passed:</b> no significant loss is larger than {maxDrop.allowed}.
        </>
      ) : (
        <>
          <b>Failed:</b> the loss is significant and larger than {maxDrop.allowed} in{" "}
          <Names of={[...new Set(maxDrop.exceeded.map(({ id }) => id))]} most={8} />.
        </>
      )),
    ...moves,
    correlations.length > 0 && (
      <>
        The runs' orders of the languages have a rank correlation of {range}, where 1 is the same order and 0 unrelated
        ones.
      </>
    ),
  ];
}
