import type { AccuracyRecord, AccuracyResult } from "../record/accuracy.js";
import { type Column, numberColumn, table } from "./table.js";
import { formatInterval, formatNumber, formatRank, NOT_MEASURED, plain } from "./text.js";

const COLUMNS: Column<AccuracyResult>[] = [
  numberColumn("Rank", (language) => formatRank(language.rank)),
  { title: "Language", cell: (language) => language.name },
  { title: "Id", cell: (language) => language.id },
  numberColumn("Questions", (language) => String(language.questions)),
  numberColumn("Accuracy", (language) => formatInterval(language.accuracy)),
  numberColumn("Chance", (language) => formatNumber(language.chance, 2)),
  { title: "Above chance", cell: aboveChance },
];

const LEGEND = `Rank      the places that the evidence allows
Accuracy  the share of right answers, with its 95% interval`;

export function renderAccuracy({ model, task, settings, languages, signature }: AccuracyRecord): string {
  const heading = `${model.name} on ${task.name}, ${settings.shots}-shot`;
  return [plain(heading), table(COLUMNS, languages), LEGEND, plain(signature)].join("\n\n");
}

function aboveChance({ accuracy, chance }: AccuracyResult): string {
  if (!accuracy) return NOT_MEASURED;
  return accuracy.low! > chance! ? "yes" : "not shown";
}
