import type { Command } from "commander";
import { decimal } from "../../present/format.js";
import { REFERENCE_COLUMNS } from "../../present/translations.js";
import type { ThresholdsRecord } from "../../record/thresholds.js";
import { addInputOptions, addPairsOption, addRunOptions, type RunFlags } from "../options.js";
import { modelAction } from "../run.js";
import { ascii, plain, table } from "../terminal.js";

export function define(command: Command): void {
  addInputOptions(addPairsOption(command), "the reference languages (default: 16 well-resourced ones)");
  addRunOptions(command).action(modelAction((library) => [library.calibrate, library.planCalibration], render));
}

function render({ pairs, margin, signature }: ThresholdsRecord, { out }: RunFlags): string {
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
