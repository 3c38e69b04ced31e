// Rounding moves some scripts' scores far more than others', so each script gets the precision that its texts need.

import { describeLanguage } from "../catalog/describe.js";
import { chooseEngine } from "../jobs/local-model.js";
import type { RunOptions } from "../options.js";
import { listed } from "../present/format.js";
import { type EngineSetup, PRECISIONS } from "../record/engine.js";
import { groupBy } from "../stats/descriptive.js";
import type { LanguageInput } from "./input.js";
import { languagesHandler } from "./scores/handler.js";
import type { TextSample } from "./scores/precision-check.js";

const SAMPLE_TEXTS = 32;
/** With more bytes per character, a Latin text is cut up as another script's would be. */
const PLAIN_LATIN = 1.1;

type Task = Parameters<typeof languagesHandler.prepare>[0];

/** The languages by the setup that they run in, the fastest first. */
export async function choosePrecisions(task: Task, inputs: readonly LanguageInput[], options: RunOptions) {
  const usual = await chooseEngine(languagesHandler, task, options);
  const isOpen = (options.precision ?? "auto") === "auto" && usual.device === "cpu" && usual.precision !== "float32";
  const engines = new Map<LanguageInput, EngineSetup>();
  for (const alike of isOpen ? groupBy(inputs, scriptOf).values() : []) {
    const sample = sampleOf(alike);
    if (sample.translation.length === 0) continue;
    const engine = await chooseEngine(languagesHandler, { ...task, sample }, { ...options, device: "cpu" });
    for (const language of alike) engines.set(language, engine);
  }
  const engineOf = (language: LanguageInput) => engines.get(language) ?? usual;
  const parts = Array.from(groupBy(inputs, (language) => engineOf(language).precision).values(), (languages) => ({
    languages,
    engine: engineOf(languages[0]!),
  }));
  for (const { languages, engine } of parts.filter(({ engine }) => engine.precision !== usual.precision)) {
    const message = `${usual.precision} is too inexact on these texts, so ${engine.precision} is used for ${listed(languages.map(({ id }) => id))}.`;
    options.onProgress?.({ type: "notice", message });
  }
  return parts.sort((a, b) => PRECISIONS.indexOf(a.engine.precision) - PRECISIONS.indexOf(b.engine.precision));
}

function scriptOf({ id, units }: LanguageInput): string {
  const text = units[0]?.translation.join("") ?? "";
  return `${describeLanguage(id).script ?? id} ${Buffer.byteLength(text) > PLAIN_LATIN * text.length}`;
}

/** The languages take turns, each with its first group's next pair. */
function sampleOf(languages: readonly LanguageInput[]): TextSample {
  const pairs = languages
    .flatMap(({ units: [unit] }, place) =>
      (unit?.translation ?? []).map((text, row, { length }) => ({
        text,
        base: unit!.baseline[row]!,
        turn: (row - (place % length) + length) % length,
      })),
    )
    .filter(({ text }) => text !== "")
    .sort((a, b) => a.turn - b.turn)
    .slice(0, SAMPLE_TEXTS);
  return {
    baseline: languages[0]!.baseline === null ? null : pairs.map(({ base }) => base),
    translation: pairs.map(({ text }) => text),
  };
}
