import { LingrankError } from "../../errors.js";
import type { Metric } from "../metric.js";

export function judgeMetric(model: string): Metric {
  throw new LingrankError("bad-option", `${model} cannot be asked yet.`);
}
