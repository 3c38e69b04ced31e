import { loadProducts } from "../engine/runtime/products.js";
import { costAnnouncer, planOf } from "../jobs/cost.js";
import { prepareSetup } from "../jobs/prepare-setup.js";
import { counted } from "../present/format.js";
import { RECORD_FORMAT } from "../record/common.js";
import type { LanguagesRecord } from "../record/languages.js";
import type { Plan } from "../record/plan.js";
import { SEED } from "../stats/random.js";
import { VERSION } from "../version.js";
import { correlate, readCovariates } from "./correlate.js";
import { GroupScorer } from "./group-scorer.js";
import { groupTexts, readLanguageInputs } from "./input.js";
import { checkLanguageOptions, type LanguageOptions } from "./options.js";
import { rankingWarnings, rankResults, summariseLanguage, summarisePairClasses } from "./results.js";
import { scoreLanguages } from "./schedule.js";
import { DEFAULT_COMPONENTS, geometryLayerIndex } from "./scores/geometry.js";
import { languagesHandler, openProbedModel } from "./scores/handler.js";

/** Ranks the languages of a model, which is a Hugging Face name or a folder. */
export async function rankLanguages(name: string, options: LanguageOptions = {}): Promise<LanguagesRecord> {
  const started = performance.now();
  const { probe, corpus, inputs, covariates } = await readInputs(name, options);
  const { model, layers } = probe;
  const announcer = costAnnouncer(probe, groupTexts, options, "--within 0.01 or --limit");
  await announcer.beforeDownload(inputs.flatMap((language) => language.units));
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

  const scorer = new GroupScorer(setup, probe.shape, options);
  let loaded = performance.now();
  try {
    const scored = await scoreLanguages(scorer, inputs, settings, {
      ...options,
      async beforeScoring(missing) {
        await announcer.beforeScoring(missing);
        // One group is enough work for several workers.
        await Promise.all([scorer.runner.ready(4 * missing.length), loadProducts()]);
        loaded = performance.now();
      },
    });
    const results = scored.map((scored) => summariseLanguage(scored, layers));
    const languages = rankResults(results, settings.by, corpus.design === "paired");
    const run = {
      model: { ...model.source, family: model.family, blocks: model.blocks, width: model.width },
      corpus,
      settings,
      languages,
      pairClasses: summarisePairClasses(languages),
      against: covariates && correlate(languages, covariates, options.unlisted),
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
  const { probe, inputs } = await readInputs(name, options);
  const units = inputs.flatMap((language) => language.units);
  const texts = units.reduce((sum, unit) => sum + unit.translation.filter(Boolean).length, 0);
  const size = `${counted(inputs.length, "language")}, ${counted(texts, options.monolingual ? "text" : "pair")}`;
  return planOf(probe, groupTexts(units), size, options);
}

/** Everything that can be wrong with the input shows here, before any weights are downloaded. */
async function readInputs(name: string, options: LanguageOptions) {
  checkLanguageOptions(options);
  const covariates =
    options.against === undefined ? null : await readCovariates(options.against, options.againstColumn);
  const probe = await openProbedModel(name, options.layers, options);
  return { covariates, probe, ...(await readLanguageInputs(options)) };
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
