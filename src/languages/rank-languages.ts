import { workPerToken } from "../engine/device/estimate.js";
import { LingrankError } from "../errors.js";
import { localModel, planTexts } from "../jobs/local-model.js";
import { withModelRun } from "../jobs/model-run.js";
import { Usage } from "../jobs/usage.js";
import { counted, percent } from "../present/format.js";
import { baselinesOf } from "../present/languages.js";
import { recordHeader } from "../record/common.js";
import type { LanguagesRecord } from "../record/languages.js";
import type { Plan } from "../record/plan.js";
import { SEED } from "../stats/random.js";
import { shortHash } from "../store/content-hash.js";
import { correlate, readCovariates } from "./correlate.js";
import { groupTexts, readLanguageInputs } from "./input.js";
import { checkLanguageOptions, type LanguageOptions } from "./options.js";
import { choosePrecisions } from "./precisions.js";
import {
  rankingWarnings,
  rankResults,
  summariseBaselines,
  summariseLanguage,
  summarisePairClasses,
} from "./results.js";
import { scoreLanguages } from "./schedule.js";
import { DEFAULT_COMPONENTS, geometryLayerIndex } from "./scores/geometry.js";
import { languagesHandler, openProbedModel } from "./scores/handler.js";

/** Ranks the languages of a model, which is a Hugging Face name or a folder. */
export async function rankLanguages(name: string, options: LanguageOptions = {}): Promise<LanguagesRecord> {
  const usage = new Usage();
  const { probe, corpus, inputs, covariates } = await usage.loading(() => readInputs(name, options));
  const { model, layers } = probe;
  const { by = "alignment", limit = null, within = null, components = DEFAULT_COMPONENTS, unlisted } = options;
  const task = { model: model.source, layers, loss: options.loss ?? true };
  const advice = within ? "--within may end it sooner." : "--within 0.01, --limit or --no-loss would shorten it.";

  // The first run announces the cost of all, and then settles how many there are.
  let parts: Awaited<ReturnType<typeof choosePrecisions>> | undefined;
  const runs = [];
  for (let place = 0; place < (parts?.length ?? 1); place++) {
    const scoring = localModel(languagesHandler, task, probe, options, async () => {
      parts ??= await choosePrecisions(task, inputs, options);
      return parts[place]!.engine;
    });
    const job = {
      usage,
      advice,
      inputs: () => groupTexts((parts?.[place]?.languages ?? inputs).flatMap(({ units }) => units)),
    };
    runs.push(
      await withModelRun(scoring, job, options, async (run) => ({
        ...run.model,
        scored: await scoreLanguages(run, probe.shape, parts![place]!.languages, { by, within, components }),
      })),
    );
  }

  const results = runs.flatMap(({ scored, engine }) =>
    scored.map((language) => summariseLanguage(language, probe, engine!.precision)),
  );
  const languages = rankResults(results, by, corpus.design === "paired");
  const { device, precision } = runs[0]!.engine!;
  const geometryLayer = layers[geometryLayerIndex(layers.length)]!;
  const blocksRead = task.loss ? model.blocks : layers.at(-1)!;
  const fields = {
    model: { ...model.source, family: model.family, blocks: model.blocks, width: model.width },
    corpus,
    settings: {
      device,
      precision,
      layers,
      by,
      limit,
      within,
      seed: SEED,
      geometryLayer,
      components,
      blocksRead,
      spellingRemoved: true,
    },
    languages,
    baselines: summariseBaselines(runs.flatMap(({ scored }) => scored)),
    pairClasses: summarisePairClasses(languages),
    against: covariates && correlate(languages, covariates, unlisted),
  };
  const baselines = baselinesOf(languages);
  const signature = {
    ...runs[0]!.signature,
    precision: runs.map(({ engine }) => engine!.precision).join("+"),
    layers,
    loss: task.loss ? null : "no",
    corpus: `${corpus.name}@${corpus.hash}`,
    baseline: baselines.length === 1 ? (baselines[0] ?? "none") : "several",
    ...{ limit, within, by, k: components, seed: SEED },
    against: covariates && `${covariates.name}@${shortHash([...covariates.values])}`,
    unlisted,
  };
  return { ...recordHeader("languages", signature, usage.timing, rankingWarnings(fields, probe.maxTokens)), ...fields };
}

/** What `rankLanguages` would download, hold in memory and take. Reads the corpus and the tokenizer, but no weights. */
export async function planLanguages(name: string, options: LanguageOptions = {}): Promise<Plan> {
  const { probe, inputs } = await readInputs(name, options);
  const units = inputs.flatMap((language) => language.units);
  const texts = units.reduce((sum, unit) => sum + unit.translation.filter(Boolean).length, 0);
  const size = `${counted(inputs.length, "language")}, ${counted(texts, options.monolingual ? "text" : "pair")}`;
  const plan = await planTexts(probe, groupTexts(units), size, options);
  if (options.loss === false) return plan;
  const shorter = await openProbedModel(probe.model.source, { layers: probe.layers, loss: false }, options);
  const saving = 1 - workPerToken(shorter.program) / workPerToken(probe.program);
  return saving > 0
    ? { ...plan, summary: `${plan.summary} --no-loss would save about ${percent(saving)} of the time.` }
    : plan;
}

/** Everything that can be wrong with the input shows here, before any weights are downloaded. */
async function readInputs(name: string, options: LanguageOptions) {
  checkLanguageOptions(name, options);
  const covariates =
    options.against === undefined ? null : await readCovariates(options.against, options.againstColumn);
  const probe = await openProbedModel(name, options, options);
  if (options.by === "parity" && !probe.hasLoss) {
    throw new LingrankError(
      "bad-option",
      `Parity needs a decoder's loss, which ${options.loss === false ? "--no-loss leaves out" : "an encoder does not have"}.`,
    );
  }
  return { covariates, probe, ...(await readLanguageInputs(options, probe.hasLoss)) };
}
