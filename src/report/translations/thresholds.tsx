import { decimal, lastPart, whole, withSpan } from "../../present/format.js";
import { labelled } from "../../present/labels.js";
import type { ThresholdsRecord } from "../../record/thresholds.js";
import { Interval, LOOKS } from "../charts/marks.js";
import { RowChart } from "../charts/row-chart.js";
import { endsOf, linearScale } from "../charts/scale.js";
import { Name, Names } from "../parts/names.js";
import type { RunPage } from "../run-page.js";

type Pair = ThresholdsRecord["pairs"][string] & { name: string };

export function thresholdsPage({ corpus, margin, warnings, signature, ...record }: ThresholdsRecord): RunPage {
  const pairs = Object.entries(record.pairs).map(([name, pair]) => ({ name, ...pair }));
  return {
    title: `Minimums from ${lastPart(corpus.name)}`,
    question: "How far must two metrics agree before they may rank?",
    headline: (
      <>
        The minimum is <Names of={pairs.map(({ name, minimum }) => `${decimal(minimum)} for the ${name} pair`)} />
      </>
    ),
    findings: pairs.map(({ name, languages, provisional }) => (
      <>
        The <Name>{name}</Name> pair agrees least in <Names of={labelled(languages).slice(0, 1)} />, at{" "}
        {decimal(languages[0]?.agreement.value)}, and its minimum lies {margin} below that.
        {provisional && " It is provisional, because some reference languages were missing."}
      </>
    )),
    limit: "A minimum asks of other languages what the reference languages show. It holds for these metrics alone.",
    cautions: warnings,
    sections: [{ title: "Reference languages", body: pairs.map((pair) => <References {...pair} />) }],
    facts: {
      Corpus: corpus.name,
      ...Object.fromEntries(
        pairs.map(({ name, metrics }) => [`Pair ${name}`, metrics.map(({ model }) => model).join(" and ")]),
      ),
    },
    signature,
  };
}

function References({ metrics, minimum, languages }: Pair) {
  const scale = linearScale([minimum - 0.05, ...languages.flatMap(({ agreement }) => endsOf(agreement))]);
  const rows = labelled(languages)
    .reverse()
    .map(({ label, agreement, segments }) => ({
      label,
      figure: decimal(agreement.value),
      detail: `${withSpan(agreement)} on ${whole(segments)} segments`,
      marks: <Interval estimate={agreement} scale={scale} look={LOOKS.blue} />,
    }));
  const title = `${metrics.map(({ id }) => id).join(" and ")}, with 90% intervals`;
  return <RowChart {...{ title, scale, rows }} guides={[{ value: minimum, label: `minimum ${decimal(minimum)}` }]} />;
}
