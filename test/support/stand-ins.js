import { fileURLToPath } from "node:url";
import { generatedModel } from "../../bench/inputs.js";
import { PYTHON } from "./paths.js";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
/** An environment with test/oracles/requirements-comet.txt. */
const COMET_PYTHON = process.env.COMET_PYTHON ?? fromRoot(".venv-comet/bin/python");

export const PEER = fromRoot("bench/peers/quality_scores.py");

/** The released weights are gated or huge. These have real encoders of the same architectures, and untrained heads. */
export const STAND_INS = {
  "comet-kiwi": () =>
    generatedModel("kiwi-on-xlm-roberta-base", (folder) => [
      COMET_PYTHON,
      fromRoot("test/oracles/comet_kiwi.py"),
      "FacebookAI/xlm-roberta-base",
      folder,
    ]),
  metricx: () =>
    generatedModel("metricx-on-flan-t5-base", (folder) => [
      PYTHON,
      fromRoot("test/oracles/metricx_model.py"),
      "google/flan-t5-base",
      folder,
    ]),
};
