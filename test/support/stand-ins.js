import { generatedModel } from "../../bench/inputs.js";
import { COMET_PYTHON, PYTHON } from "./needs.js";
import { oracle } from "./paths.js";

/** The released weights are gated or huge. These have real encoders of the same architectures, and untrained heads. */
export const STAND_INS = {
  "comet-kiwi": () =>
    generatedModel("kiwi-on-xlm-roberta-base", (folder) => [
      COMET_PYTHON,
      oracle("comet_kiwi.py"),
      "FacebookAI/xlm-roberta-base",
      folder,
    ]),
  metricx: () =>
    generatedModel("metricx-on-flan-t5-base", (folder) => [
      PYTHON,
      oracle("metricx_model.py"),
      "google/flan-t5-base",
      folder,
    ]),
};
