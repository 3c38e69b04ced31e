import { LingrankError } from "../errors.js";
import type { MetricKind } from "../record/score.js";
import type { Metric } from "./metric.js";
import type { FamilyName } from "./quality/handler.js";

/** All that is known of a metric without loading its code. */
export interface MetricSpec {
  id: string;
  model: string;
  /** Undefined for a column of the input whose name does not tell. */
  kind: MetricKind | undefined;
  higherIsBetter: boolean;
  /** True where scoring sends the texts to a paid service. */
  remote?: true;
  needsReference?: true;
  /** What other programs call the default model, for telling its imported scores from another version's. */
  knownAs?: RegExp;
  /** Absent where the scores can only be imported. */
  load?(model: string): Promise<Metric>;
}

const EMBEDDING = {
  kind: "embedding",
  higherIsBetter: true,
  load: async (model: string) => (await import("./embedding/metric.js")).embeddingMetric(model),
} as const;

const quality = (id: FamilyName) => ({
  id,
  kind: "quality" as const,
  load: async (model: string) => (await import("./quality/metric.js")).qualityMetric(id, model),
});

const METRICX = "google/metricx-24-hybrid-xl-v2p6";
export const JUDGE = "judge";

const BUILT_IN: readonly MetricSpec[] = [
  {
    ...quality("comet-kiwi"),
    model: "Unbabel/wmt23-cometkiwi-da-xl",
    higherIsBetter: true,
    knownAs: /^(wmt23\W?)?comet[\W_]?kiwi[\W_]?(da\W)?xl(-src)?$/i,
  },
  {
    ...quality("metricx"),
    model: METRICX,
    higherIsBetter: false,
    knownAs: /^metricx[\W_]?24([\W_](hybrid|xl|qe|src|v2p6))*$/i,
  },
  {
    ...quality("comet"),
    model: "Unbabel/wmt22-comet-da",
    higherIsBetter: true,
    needsReference: true,
    knownAs: /^(wmt22\W?)?comet([\W_]?22)?(\Wda)?(-ref[a-z])?$/i,
  },
  {
    ...quality("metricx-ref"),
    model: METRICX,
    higherIsBetter: false,
    needsReference: true,
    knownAs: /^metricx[\W_]?24([\W_](hybrid|xl|v2p6))*-ref[a-z]?$/i,
  },
  {
    id: "chrf",
    model: "chrF2",
    kind: "quality",
    higherIsBetter: true,
    needsReference: true,
    knownAs: /^chrf2?(-ref[a-z])?$/i,
    load: async () => (await import("./chrf.js")).chrfMetric,
  },
  { id: "labse", model: "sentence-transformers/LaBSE", ...EMBEDDING },
  { id: "minilm", model: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ...EMBEDDING },
  {
    id: "cohere",
    model: "embed-multilingual-v3.0",
    kind: "embedding",
    higherIsBetter: true,
    remote: true,
    load: async (model) => (await import("./cohere/metric.js")).cohereMetric(model),
  },
];

/** Those that score a translation by its source alone. */
export const REFERENCE_FREE_METRICS: readonly string[] = BUILT_IN.flatMap(({ id, needsReference }) =>
  needsReference ? [] : id,
);

/** A score table has these columns already. */
const RESERVED_IDS = ["language", "document", "segment", "solution", "source", "translation", "__proto__"];

/** By metric id, the model to use for it. A new id stands for a sentence-transformers model. */
export type MetricModels = Readonly<Record<string, string>>;

/** An id with a slash is itself a sentence-transformers model. Any other unknown id is a column of the input. */
export function describeMetric(id: string, models: MetricModels = {}): MetricSpec {
  if (RESERVED_IDS.includes(id)) throw new LingrankError("bad-option", `A metric cannot be called "${id}".`);
  const builtIn = BUILT_IN.find((spec) => spec.id === id);
  const model = Object.hasOwn(models, id) ? models[id] : undefined;
  if (builtIn) return model === undefined ? builtIn : { ...builtIn, model, knownAs: undefined };
  // It has no model of its own. Without one it is a column of the input.
  if (id === JUDGE) {
    const load = async (name: string) => (await import("./judge/metric.js")).judgeMetric(name);
    return {
      id,
      model: model ?? id,
      kind: "quality",
      higherIsBetter: true,
      remote: true,
      ...(model !== undefined && { load }),
    };
  }
  if (model !== undefined || /[/\\]/.test(id)) return { id, model: model ?? id, ...EMBEDDING };
  return { id, model: id, kind: kindByName(id), higherIsBetter: true };
}

export function loadMetric({ id, model, load }: MetricSpec): Promise<Metric> {
  if (load) return load(model);
  if (id === JUDGE)
    throw new LingrankError("bad-option", "The judge needs a model: add --models judge=openai:<model>.");
  throw new LingrankError(
    "bad-option",
    `"${id}" is neither a column of the input nor a metric. ` +
      `Name one of ${[...BUILT_IN.map((spec) => spec.id), JUDGE].join(", ")}, or a sentence-transformers model as owner/name.`,
  );
}

/** A model's name without its revision. MetricX's bfloat16 copies count as the models they were made from. */
export function baseModel(model: string): string {
  return model.replace(/@[^@/]*$/, "").replace(/^(google\/metricx-.*)-bfloat16$/, "$1");
}

/** The model behind imported scores: the declared one, unless the input's name for them points to another. */
export function importedModel(spec: MetricSpec, importedAs: string): string {
  const letters = (name: string) => name.toLowerCase().replace(/[\W_]/g, "");
  const asDeclared = [spec.id, spec.model].some((name) => letters(name) === letters(importedAs));
  return asDeclared || spec.knownAs?.test(importedAs) ? spec.model : importedAs;
}

const QUALITY_NAME = /comet|kiwi|metricx|bleurt|gemba|transquest|judge|(^|[^a-z])(qe|mqm|esa)([^a-z]|$)/i;
const EMBEDDING_NAME = /embed|cosine|labse|minilm|laser|sonar|[/\\]/i;

/** What other programs' names for their scores or models tell. A path or a hub name is a sentence-transformers model. */
export function kindByName(name: string): MetricKind | undefined {
  if (QUALITY_NAME.test(name.split(/[/\\]/).at(-1)!)) return "quality";
  return EMBEDDING_NAME.test(name) ? "embedding" : undefined;
}
