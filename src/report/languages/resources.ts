import type { ResourceLevel } from "../../record/common.js";
import { type LegendEntry, LOOKS } from "../charts/marks.js";

interface Resourced {
  resource: ResourceLevel | null;
}

const LEVELS = {
  high: { ...LOOKS.blue, label: "High-resource" },
  medium: { ...LOOKS.amber, label: "Medium-resource" },
  low: { ...LOOKS.red, label: "Low-resource" },
  unknown: { ...LOOKS.grey, label: "Level unknown" },
};

export const resourceLook = ({ resource }: Resourced): LegendEntry => LEVELS[resource ?? "unknown"];

/** The levels that occur, from high to low. */
export function byResource<Language extends Resourced>(languages: readonly Language[]) {
  return Object.values(LEVELS)
    .map((look) => ({ look, members: languages.filter((language) => resourceLook(language) === look) }))
    .filter(({ members }) => members.length > 0);
}

export const resourceLegend = (languages: readonly Resourced[]) => byResource(languages).map(({ look }) => look);
