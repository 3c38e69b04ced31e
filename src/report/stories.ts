import { compareRuns } from "../languages/compare.js";
import type { RunRecord } from "../record/run.js";
import { lastPart } from "./format.js";
import { groupBy } from "./group.js";
import { accuracyStory } from "./languages/accuracy.js";
import { compareStory } from "./languages/compare.js";
import { languagesStory } from "./languages/story.js";
import type { Story } from "./story.js";
import { scoreStory } from "./translations/score.js";
import { translationsStory } from "./translations/story.js";
import { thresholdsStory } from "./translations/thresholds.js";

export function storiesOf(records: readonly RunRecord[]): Story[] {
  return [...comparisonsOf(records), ...records].map((record) => storyOf(record, records));
}

/** Runs on the same corpus or task are set side by side, unless the user brought a comparison. */
function comparisonsOf(records: readonly RunRecord[]): RunRecord[] {
  if (records.some(({ kind }) => kind === "compare")) return [];
  const rankings = records
    .filter((run) => run.kind === "languages" || run.kind === "accuracy")
    .filter((run) => run.kind === "accuracy" || run.corpus.design !== "monolingual");
  const groups = groupBy(
    rankings,
    (run) => `${run.kind} ${lastPart((run.kind === "accuracy" ? run.task : run.corpus).name)}`,
  );
  return groups.filter((runs) => runs.length > 1).map((runs) => compareRuns(runs));
}

function storyOf(record: RunRecord, all: readonly RunRecord[]): Story {
  switch (record.kind) {
    case "languages":
      return languagesStory(
        record,
        all.filter((run) => run.kind === "accuracy").filter(({ model }) => model.revision === record.model.revision),
      );
    case "accuracy":
      return accuracyStory(record);
    case "compare":
      return compareStory(record);
    case "translations":
      return translationsStory(record);
    case "score":
      return scoreStory(record);
    case "thresholds":
      return thresholdsStory(record);
  }
}
