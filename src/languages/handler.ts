import { defineEngineHandler } from "../jobs/engine-handler.js";
import { languageSetupSchema, languageWorkSchema } from "../record/language-units.js";
import { precisionCheck } from "./precision-check.js";
import { openProbe } from "./probe.js";
import { type ScoredGroup, scoreGroup } from "./score-group.js";
import { type Embedded, prepareBaseline } from "./states.js";

export const languagesHandler = defineEngineHandler({
  kind: "languages",
  setup: languageSetupSchema,
  work: languageWorkSchema,
  open: ({ model, layers }, control) => openProbe(model, layers, control),
  check: precisionCheck,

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
    return scoreGroup(own, baseline, work.identical, shape);
  },
});
