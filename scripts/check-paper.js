// Sets lingrank's `similarity` beside the scores that Li et al. (2025) report for Llama 2 7B on OPUS-100.
// Usage: npm run check:paper -- [model] [--corpus PATH] [--limit N] [--device cuda]

import { Command } from "commander";
import { reportFailure } from "../dist/cli/exit.js";
import { addRunOptions, parseCount } from "../dist/cli/options.js";
import { present, presentPlan, withLibrary } from "../dist/cli/run.js";
import { table } from "../dist/cli/terminal.js";
import { NAME_COLUMNS, numberColumn } from "../dist/present/columns.js";
import { decimal } from "../dist/present/format.js";
import { mean } from "../dist/stats/descriptive.js";

const PUBLISHED = { de: 0.723, fr: 0.737, sv: 0.662, zh: 0.552, cy: 0.396, fa: 0.3, ur: 0.275, kn: 0.236 };
/** The paper names layers 5 to 25. Its code keeps block 1 at index 0, so they may have been blocks 6 to 26. */
const READINGS = { "Counted from 1": [5, 10, 15, 20, 25], "Counted from 0": [6, 11, 16, 21, 26] };
const TOLERANCE = 0.01;

function render({ languages }) {
  const over = (layers, { perLayer }) =>
    mean(perLayer.flatMap(({ layer, similarity }) => (layers.includes(layer) ? similarity : [])));
  const readings = Object.entries(READINGS);
  const columns = [
    NAME_COLUMNS.name,
    numberColumn("Published", ({ id }) => PUBLISHED[id]),
    ...readings.map(([name, layers]) => numberColumn(name, (language) => over(layers, language))),
  ];
  const verdicts = readings.map(([name, layers]) => {
    const worst = Math.max(...languages.map((language) => Math.abs(over(layers, language) - PUBLISHED[language.id])));
    return `${name}: largest difference ${decimal(worst)}, ${worst <= TOLERANCE ? "within" : "over"} ${TOLERANCE}`;
  });
  return [table(columns, languages), "", ...verdicts].join("\n");
}

const command = new Command("check:paper")
  .argument("[model]", "Llama 2 7B, by name or folder", "meta-llama/Llama-2-7b-hf")
  .option("--corpus <corpus>", "OPUS-100's folder, if it is not to be downloaded", "opus100")
  .option("--limit <pairs>", "at most this many pairs per language", parseCount);
addRunOptions(command).action((model, flags) =>
  withLibrary(async ({ planLanguages, rankLanguages }, control) => {
    const wanted = { languages: Object.keys(PUBLISHED), layers: Object.values(READINGS).flat(), by: "similarity" };
    const options = { ...flags, ...control, ...wanted };
    if (flags.dryRun) return presentPlan(await planLanguages(model, options), flags);
    return present(await rankLanguages(model, options), flags, render);
  }),
);
await command.parseAsync().catch(reportFailure);
