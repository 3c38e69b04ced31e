import { loadProducts } from "../engine/products.js";
import { prepareSetup } from "../jobs/prepare-setup.js";
import { RECORD_FORMAT } from "../record/common.js";
import type { LanguagesRecord } from "../record/languages.js";
import type { Plan } from "../record/plan.js";
import { counted } from "../units.js";
import { VERSION } from "../version.js";
import { correlate } from "./against.js";
import { costAnnouncer, planOf } from "./cost.js";
import { readFigures } from "./figures.js";
import { DEFAULT_COMPONENTS, geometryLayerIndex } from "./geometry.js";
import { SEED } from "./groups.js";
import { languagesHandler } from "./handler.js";
import { checkOptions, type LanguageOptions } from "./options.js";
import { openProbe } from "./probe.js";
import { rankResults, summarisePairClasses } from "./ranking.js";
import { scoreSubjects } from "./schedule.js";
import { Scorer } from "./scorer.js";
import { readSubjects, textsOf } from "./subjects.js";
import { summarise } from "./summarise.js";
import { rankingWarnings } from "./warnings.js";

/** Ranks the languages of a model, which is a Hugging Face name or a folder. */
export async function rankLanguages(name: string, options: LanguageOptions = {}): Promise<LanguagesRecord> {
  const started = performance.now();
  const { probe, corpus, subjects, figures } = await readInputs(name, options);
  const { model, layers } = probe;
  const announcer = costAnnouncer(probe, textsOf, options, "--within 0.01 or --limit");
  await announcer.beforeDownload(subjects.flatMap((subject) => subject.units));
  const setup = await prepareSetup(languagesHandler, { model: model.source, layers }, options);
  const settings: LanguagesRecord["settings"] = {
    device: setup.engine.device,
    precision: setup.engine.precision,
    layers,
    by: options.by ?? "alignment",
    limit: options.limit ?? null,
    within: options.within ?? null,
    seed: SEED,
    geometryLayer: layers[geometryLayerIndex(layers.length)]!,
    components: options.components ?? DEFAULT_COMPONENTS,
  };

  const scorer = new Scorer(setup, probe.shape, options);
  let loaded = performance.now();
  try {
    const outcomes = await scoreSubjects(scorer, subjects, settings, {
      ...options,
      async beforeScoring(missing) {
        await announcer.beforeScoring(missing);
        // One group is enough work for several workers.
        await Promise.all([scorer.runner.ready(4 * missing.length), loadProducts()]);
        loaded = performance.now();
      },
    });
    const results = outcomes.map((outcome) => summarise(outcome, layers));
    const languages = rankResults(results, settings.by, corpus.design === "paired");
    const run = {
      model: { ...model.source, family: model.family, blocks: model.blocks, width: model.width },
      corpus,
      settings,
      languages,
      pairClasses: summarisePairClasses(languages),
      against: figures && correlate(languages, figures, options.unlisted),
    };
    const [loadSeconds, scoreSeconds] = [(loaded - started) / 1000, (performance.now() - loaded) / 1000];
    return {
      format: RECORD_FORMAT,
      kind: "languages",
      signature: signatureOf(run),
      timing: { loadSeconds, scoreSeconds, tokens: scorer.tokens },
      warnings: rankingWarnings(run, probe.maxTokens),
      ...run,
    };
  } finally {
    await scorer.close();
  }
}

/** What `rankLanguages` would download, hold in memory and take. Reads the corpus and the tokenizer, but no weights. */
export async function planLanguages(name: string, options: LanguageOptions = {}): Promise<Plan> {
  const { probe, subjects } = await readInputs(name, options);
  const units = subjects.flatMap((subject) => subject.units);
  const texts = units.reduce((sum, unit) => sum + unit.translation.filter(Boolean).length, 0);
  const size = `${counted(subjects.length, "language")}, ${counted(texts, options.monolingual ? "text" : "pair")}`;
  return planOf(probe, textsOf(units), size, options);
}

/** Everything that can be wrong with the input shows here, before any weights are downloaded. */
async function readInputs(name: string, options: LanguageOptions) {
  checkOptions(options);
  const figures = options.against === undefined ? null : await readFigures(options.against, options.againstColumn);
  const probe = await openProbe(name, options.layers, options);
  return { figures, probe, ...(await readSubjects(options)) };
}

function signatureOf({
  model,
  corpus,
  settings,
  languages,
}: Pick<LanguagesRecord, "model" | "corpus" | "settings" | "languages">) {
  const baselines = new Set(languages.map((language) => language.baseline ?? "none"));
  const parts = {
    lingrank: VERSION,
    model: `${model.name}@${model.revision}`,
    device: settings.device,
    precision: settings.precision,
    layers: settings.layers,
    corpus: `${corpus.name}@${corpus.hash}`,
    baseline: baselines.size === 1 ? [...baselines] : "several",
    limit: settings.limit,
    within: settings.within,
    by: settings.by,
    k: settings.components,
    seed: settings.seed,
  };
  return Object.entries(parts)
    .flatMap(([key, value]) => (value === null ? [] : `${key}:${value}`))
    .join("|");
}
