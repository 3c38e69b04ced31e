import type { SignatureParts } from "../record/common.js";
import { sum } from "../stats/descriptive.js";
import { contentHash } from "../store/content-hash.js";
import type { Backend, UnitResult } from "./handler.js";
import type { ScoringModel } from "./model-run.js";

/** Code points, as the services count them. */
export const characterCount = (text: string): number => [...text].length;

interface PaidService<Input, Work, Result> {
  name: string;
  label: string;
  signature: SignatureParts;
  /** What every reply depends on. Users have paid for what is stored under it and `name`, so neither may change. */
  identity: readonly string[];
  characters?(input: Input): number;
  /** Where a published limit sets the pace. */
  perMinute?: number;
  /** Called only when something is to be sent, so cached replies need no key. */
  open(): Pick<Backend<Work, Result>, "concurrency" | "run">;
}

/** Fits a service to the pipeline. Its cache keys hold no hash of our code. */
export function serviceModel<Input, Work, Result extends UnitResult>(
  service: PaidService<Input, Work, Result>,
): ScoringModel<Input, Work, Result> {
  const { name, label, signature, identity, characters, perMinute } = service;
  return {
    name,
    needsDownload: async () => false,
    isCostly: async () => true,
    estimate: async (inputs) => ({
      label,
      downloadBytes: 0,
      memoryBytes: null,
      seconds: perMinute ? (60 * inputs.length) / perMinute : null,
      apiTexts: inputs.length,
      ...(characters && { apiCharacters: sum(inputs.map(characters)) }),
    }),
    prepare: async () => ({
      engine: null,
      signature,
      key: (content) => contentHash([...identity, content]),
      open: async () => ({ ...service.open(), isStaged: () => false, ready: async () => {}, close: async () => {} }),
    }),
  };
}
