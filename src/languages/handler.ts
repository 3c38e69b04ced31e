import { loadEngine } from "../engine/engine.js";
import { prepareEngine } from "../engine/prepare.js";
import { planSeats } from "../engine/seats.js";
import { defineHandler } from "../jobs/handler.js";
import { languageSetupSchema, languageWorkSchema } from "../record/language-units.js";
import { sum } from "../stats/descriptive.js";
import { geometryVectors } from "./geometry.js";
import { type PairScores, scorePairs } from "./group-scores.js";
import { precisionCheck } from "./precision-check.js";
import { openProbe } from "./probe.js";
import { type Embedded, prepareBaseline } from "./states.js";

export interface GroupResult {
  /** Null for text that is not parallel. */
  scores: PairScores | null;
  tokens: number;
  baselineTokens: number;
  truncated: number;
}

/** What a `score` task returns. An `embed` task returns `Embedded`. */
export interface ScoredGroup {
  result: GroupResult;
  vectors: Int16Array;
}

export const languagesHandler = defineHandler({
  kind: "languages",
  setup: languageSetupSchema,
  work: languageWorkSchema,

  async prepare(task, options) {
    const probe = await openProbe(task.model, task.layers, options);
    return prepareEngine(probe.program, precisionCheck(probe), options);
  },

  crew: async (setup) => planSeats((await openProbe(setup.model, setup.layers)).program, setup.engine),

  async load(setup, seat, control) {
    const { program, shape, openEncoder } = await openProbe(setup.model, setup.layers, control);
    const [encode, engine] = await Promise.all([openEncoder(), loadEngine(program, setup.engine, seat, control)]);
    return { shape, encode, engine };
  },

  async run({ shape, encode, engine }, work): Promise<Embedded | ScoredGroup> {
    async function embed(texts: string[]): Promise<Embedded> {
      const { ids, truncated } = await encode(texts.filter(Boolean));
      const idsOf = new Map(texts.filter(Boolean).map((text, index) => [text, ids[index]!]));
      const states = await engine.run([...idsOf.values()]);
      const statesOf = new Map([...idsOf.keys()].map((text, index) => [text, states[index]!]));
      return {
        tokens: texts.map((text) => idsOf.get(text)?.length ?? 0),
        states: texts.map((text) => statesOf.get(text) ?? null),
        truncated,
      };
    }

    const own = await embed(work.texts);
    if (work.task === "embed") return own;
    const baseline = Array.isArray(work.baseline)
      ? await prepareBaseline(await embed(work.baseline), shape)
      : work.baseline;
    const result = {
      scores: baseline && (await scorePairs(baseline, own, work.identical)),
      tokens: sum(own.tokens),
      baselineTokens: sum(baseline?.tokens.filter((_, row) => own.states[row]) ?? []),
      truncated: own.truncated + (baseline?.truncated ?? 0),
    };
    return { result, vectors: geometryVectors(own, shape) };
  },

  unload: ({ engine }) => engine.release(),
});
