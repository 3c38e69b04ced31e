import { localModel, planTexts } from "../jobs/local-model.js";
import { withModelRun } from "../jobs/model-run.js";
import { Usage } from "../jobs/usage.js";
import { counted } from "../present/format.js";
import { baselinesOf } from "../present/languages.js";
import { recordHeader } from "../record/common.js";
import type { LanguagesRecord } from "../record/languages.js";
import type { Plan } from "../record/plan.js";
import { SEED } from "../stats/random.js";
import { shortHash } from "../store/content-hash.js";
import { correlate, readCovariates } from "./correlate.js";
import { groupTexts, readLanguageInputs } from "./input.js";
import { checkLanguageOptions, type LanguageOptions } from "./options.js";
import { rankingWarnings, rankResults, summariseLanguage, summarisePairClasses } from "./results.js";
import { scoreLanguages } from "./schedule.js";
import { DEFAULT_COMPONENTS, geometryLayerIndex } from "./scores/geometry.js";
import { languagesHandler, openProbedModel } from "./scores/handler.js";

/** Ranks the languages of a model, which is a Hugging Face name or a folder. */
export async function rankLanguages(name: string, options: LanguageOptions = {}): Promise<LanguagesRecord> {
  const usage = new Usage();
  const { probe, corpus, inputs, covariates } = await usage.loading(() => readInputs(name, options));
  const { model, layers } = probe;
  const { by = "alignment", limit = null, within = null, components = DEFAULT_COMPONENTS, unlisted } = options;
  const job = {
    usage,
    inputs: () => groupTexts(inputs.flatMap(({ units }) => units)),
    advice: within ? "--within may end it sooner." : "--within 0.01 or --limit would shorten it.",
  };
  const scoring = localModel(languagesHandler, { model: model.source, layers }, probe, options);
  const { engine, signature, scored } = await withModelRun(scoring, job, options, async (run) => ({
    ...run.model,
    scored: await scoreLanguages(run, probe.shape, inputs, { by, within, components }),
  }));

  const results = scored.map((language) => summariseLanguage(language, layers));
  const languages = rankResults(results, by, corpus.design === "paired");
  const { device, precision } = engine!;
  const geometryLayer = layers[geometryLayerIndex(layers.length)]!;
  const fields = {
    model: { ...model.source, family: model.family, blocks: model.blocks, width: model.width },
    corpus,
    settings: { device, precision, layers, by, limit, within, seed: SEED, geometryLayer, components },
    languages,
    pairClasses: summarisePairClasses(languages),
    against: covariates && correlate(languages, covariates, unlisted),
  };
  const baselines = baselinesOf(languages);
  const parts = {
    ...signature,
    layers,
    corpus: `${corpus.name}@${corpus.hash}`,
    baseline: baselines.length === 1 ? (baselines[0] ?? "none") : "several",
    ...{ limit, within, by, k: components, seed: SEED },
    against: covariates && `${covariates.name}@${shortHash([...covariates.values])}`,
    unlisted,
  };
  return { ...recordHeader("languages", parts, usage.timing, rankingWarnings(fields, probe.maxTokens)), ...fields };
}

/** What `rankLanguages` would download, hold in memory and take. Reads the corpus and the tokenizer, but no weights. */
export async function planLanguages(name: string, options: LanguageOptions = {}): Promise<Plan> {
  const { probe, inputs } = await readInputs(name, options);
  const units = inputs.flatMap((language) => language.units);
  const texts = units.reduce((sum, unit) => sum + unit.translation.filter(Boolean).length, 0);
  const size = `${counted(inputs.length, "language")}, ${counted(texts, options.monolingual ? "text" : "pair")}`;
  return planTexts(probe, groupTexts(units), size, options);
}

/** Everything that can be wrong with the input shows here, before any weights are downloaded. */
async function readInputs(name: string, options: LanguageOptions) {
  checkLanguageOptions(options);
  const covariates =
    options.against === undefined ? null : await readCovariates(options.against, options.againstColumn);
  const probe = await openProbedModel(name, options.layers, options);
  return { covariates, probe, ...(await readLanguageInputs(options)) };
}
