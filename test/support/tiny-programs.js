import { logitsProgram } from "../../dist/engine/logits.js";
import { openTinyModel, TINY_MODELS } from "./tiny-models.js";

/** Each kind of graph that lingrank builds, as [name, program]. */
export async function tinyPrograms() {
  const opened = await Promise.all(TINY_MODELS.map(async (name) => ({ name, ...(await openTinyModel(name)) })));
  return opened.flatMap(({ name, model, program }) => [
    [name, program],
    ...(model.logits ? [[`${name}'s logits`, logitsProgram(model, [5, 6, 7])]] : []),
  ]);
}
