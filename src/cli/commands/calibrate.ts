import type { Command } from "commander";
import type { ThresholdsRecord } from "../../record/thresholds.js";
import { addInputOptions, addPairsOption, addRunOptions, type InputFlags } from "../options.js";
import { present, presentPlan, withLibrary } from "../run.js";
import { type Column, table } from "../table.js";
import { formatInterval, formatNumber, plain } from "../text.js";

export function define(command: Command): void {
  addInputOptions(addPairsOption(command), "the reference languages (default: 16 well-resourced ones)");
  addRunOptions(command).action((input: string, flags: InputFlags) =>
    withLibrary(async ({ calibrate, planCalibration }, control) => {
      const options = { ...flags, ...control };
      if (flags.dryRun) return presentPlan(await planCalibration(input, options), flags);
      return present(await calibrate(input, options), flags, (record) => render(record, flags.out));
    }),
  );
}

const COLUMNS: Column<ThresholdsRecord["pairs"][string]["languages"][number]>[] = [
  { title: "Language", cell: ({ id }) => id },
  { title: "Name", cell: ({ name }) => name },
  { title: "Agreement [90%]", align: "right", cell: ({ agreement }) => formatInterval(agreement) },
  { title: "Segments", align: "right", cell: ({ segments }) => String(segments) },
];

function render({ pairs, margin, signature }: ThresholdsRecord, out: string | undefined): string {
  const sections = Object.entries(pairs).map(([name, { metrics, minimum, provisional, languages }]) => {
    const weakest = languages[0]!;
    const title = `${name}: ${metrics.map(({ model }) => model).join(" and ")}`;
    const rule = `${provisional ? "Provisional minimum" : "Minimum"} ${formatNumber(minimum)}: ${weakest.id}'s ${formatNumber(weakest.agreement.value)} less ${margin}.`;
    return [plain(title), plain(rule), table(COLUMNS, languages)].join("\n");
  });
  const next = out
    ? `Use these with \`lingrank translations --thresholds ${out}\`.`
    : "Nothing was saved. Add --out <folder>, and pass that folder to `lingrank translations --thresholds`.";
  return [...sections, plain(next), plain(signature)].join("\n\n");
}
