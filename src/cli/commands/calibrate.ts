import type { Command } from "commander";
import { decimal } from "../../present/format.js";
import { REFERENCE_COLUMNS } from "../../present/translations.js";
import type { ThresholdsRecord } from "../../record/thresholds.js";
import { addInputOptions, addPairsOption, addRunOptions, type InputFlags } from "../options.js";
import { present, presentPlan, withLibrary } from "../run.js";
import { table } from "../table.js";
import { ascii, plain } from "../text.js";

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

function render({ pairs, margin, signature }: ThresholdsRecord, out: string | undefined): string {
  const sections = Object.entries(pairs).map(([name, { metrics, minimum, provisional, languages }]) => {
    const weakest = languages[0]!;
    const title = `${name}: ${metrics.map(({ model }) => model).join(" and ")}`;
    const rule = `${provisional ? "Provisional minimum" : "Minimum"} ${ascii(decimal(minimum))}: ${weakest.id}'s ${ascii(decimal(weakest.agreement.value))} less ${margin}.`;
    return [plain(title), plain(rule), table(Object.values(REFERENCE_COLUMNS), languages)].join("\n");
  });
  const next = out
    ? `Use these with \`lingrank translations --thresholds ${out}\`.`
    : "Nothing was saved. Add --out <folder>, and pass that folder to `lingrank translations --thresholds`.";
  return [...sections, plain(next), plain(signature)].join("\n\n");
}
