// All that lingrank does apart from running a model. No peer does these jobs.

import { join } from "node:path";
import { counted } from "../dist/present/format.js";
import { requireData } from "../test/support/needs.js";
import { scratch } from "../test/support/scratch.js";
import { hubModel, LABSE, newsCorpus, randomModel, submissionRows } from "./inputs.js";
import { commandLine } from "./interfaces.js";
import { measure } from "./measure.js";
import { SAVED_FORMS, WHOLE_FILE_FORMS } from "./saved-forms.js";
import { scoreTable } from "./score-table.js";

/** A multilingual vocabulary keeps the number of tokens low in every script. */
const narrow = randomModel("narrow", 5, "FacebookAI/xlm-roberta-base");
const hollow = randomModel("hollow", 5);

/** Public data has one size, so the small job takes one of its languages, and the large one takes all. */
const oneOrAll =
  (language, jobOf) =>
  ({ scale, engine }) => {
    const job = jobOf(engine);
    const [size, languages] = scale === 1 ? ["one language", language] : ["all languages", "all"];
    return { ...job, size, options: { ...job.options, languages: [languages] } };
  };

/** A dry run reads all of its input, and stops before the model. */
const readsTranslations = (path) => ({
  command: "score",
  inputs: [path],
  options: { metrics: ["labse"], models: { labse: hubModel(LABSE) } },
  dryRun: true,
});

const readsCorpus = (path) => () => ({
  command: "languages",
  inputs: [narrow()],
  options: { corpus: path === "udhr" ? path : requireData(path) },
  dryRun: true,
});

/** The large job has more of what `grows` names: `solution` or `segment`. */
const readsForms = (forms, grows) =>
  Object.entries(forms).map(([form, write]) => [
    `read-${form}`,
    ({ scale }) => {
      const rows = submissionRows({ pair: "he-en", segments: 1000 }, 0);
      const copies = Array.from({ length: scale }, (_, copy) =>
        rows.map((row) => ({ ...row, [grows]: `${row[grows]}-${copy}`, translation: `${row.translation} ${copy}` })),
      );
      return { ...readsTranslations(write(copies.flat())), size: counted(scale * rows.length, "row") };
    },
  ]);

const ofScores =
  (command, options) =>
  ({ scale }) => {
    const { path, rows } = scoreTable(scale);
    return { command, inputs: [path], options: options?.(), size: counted(rows, "row") };
  };

const ntrex = oneOrAll("deu", (engine) => ({
  command: "languages",
  inputs: [narrow()],
  options: { corpus: requireData("ntrex/NTREX-128"), ...engine },
}));

const wmt25 = oneOrAll("en-cs_CZ", () => ({ command: "translations", inputs: [requireData("wmt/wmt25-general-mt")] }));

/** A command on `copies` saved runs of another case. */
const onRuns = (command, makeJob, copies) => async (setting) => {
  const job = makeJob(setting);
  const out = join(scratch(), "run");
  await measure(commandLine({ ...job, options: { ...job.options, out } }));
  return { command, inputs: Array(copies).fill(out), size: job.size };
};

export const FEATURE_CASES = {
  ...Object.fromEntries([...readsForms(SAVED_FORMS, "solution"), ...readsForms(WHOLE_FILE_FORMS, "segment")]),
  "read-wmt24": oneOrAll("en-cs", () => readsTranslations(requireData("wmt/wmt24-news-systems"))),
  "read-ratings": oneOrAll("en-cs", () => {
    const folder = requireData("wmt/wmt24-news-systems");
    return { command: "translations", inputs: [folder], options: { pairs: ["open"], human: [folder] }, dryRun: true };
  }),
  "read-udhr": oneOrAll("de", readsCorpus("udhr")),
  "read-flores": oneOrAll("de", readsCorpus("flores/flores200_dataset.tar.gz")),
  "read-tatoeba": oneOrAll("de", readsCorpus("tatoeba")),
  "read-questions": oneOrAll("es", () => ({
    command: "accuracy",
    inputs: [narrow()],
    options: { task: requireData("mcq/okapi/datasets/m_arc") },
    dryRun: true,
  })),
  gate: ofScores("translations"),
  calibrate: ofScores("calibrate", () => ({ languages: ["all"] })),
  wmt23: oneOrAll("en-de", () => {
    const folder = requireData("wmt/mt-metrics-eval-v2");
    return { command: "translations", inputs: [folder], options: { human: [folder] } };
  }),
  wmt25,
  ntrex,
  geometry: ({ engine, scale, first }) => ({
    command: "languages",
    inputs: [hollow()],
    options: { corpus: newsCorpus({ languages: ["fra"], texts: 199 * scale }, first), ...engine },
    size: counted(199 * scale, "pair"),
  }),
  compare: onRuns("compare", ntrex, 2),
  "report-languages": onRuns("report", ntrex, 1),
  "report-translations": onRuns("report", wmt25, 1),
};
