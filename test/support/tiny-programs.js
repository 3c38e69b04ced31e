import { openTinyModel, TINY_MODELS } from "./tiny-models.js";

/** Each kind of graph that lingrank builds, as [name, program]. */
export async function tinyPrograms() {
  return Promise.all(TINY_MODELS.map(async (name) => [name, (await openTinyModel(name)).program]));
}
