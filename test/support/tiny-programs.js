import { hiddenStatesProgram } from "../../dist/engine/programs/hidden-states.js";
import { logitsProgram } from "../../dist/engine/programs/logits.js";
import { openPinned } from "../../dist/hub/repository.js";
import { QUALITY_FAMILIES, smoothed } from "../../dist/metrics/quality/handler.js";
import { fixture } from "./paths.js";
import { tinyMetricX } from "./quality.js";
import { openTinyModel, TINY_MODELS } from "./tiny-models.js";

/** Each kind of graph that lingrank builds, as [name, program]. */
export async function tinyPrograms() {
  const opened = await Promise.all(TINY_MODELS.map(async (name) => ({ name, ...(await openTinyModel(name)) })));
  const probes = opened.flatMap(({ name, model, program }) => [
    [name, program],
    ...(model.logits ? [[`${name}'s logits`, logitsProgram(model, [5, 6, 7])]] : []),
    ...(model.logits ? [[`${name}'s loss`, hiddenStatesProgram(model, [1], model.vocabulary)]] : []),
  ]);
  const quality = async (name, folder) => [
    name,
    smoothed(await QUALITY_FAMILIES[name].open(await openPinned(folder, {}), {})).program,
  ];
  return [
    ...probes,
    await quality("comet-kiwi", fixture("quality/kiwi-xl")),
    await quality("comet", fixture("quality/comet-norm")),
    await quality("metricx", tinyMetricX()),
  ];
}
