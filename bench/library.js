// Does a job through the library, as a user's program would, and prints its timing: library.js JOB_AS_JSON

import * as lingrank from "../dist/index.js";

const { command, inputs, options, dryRun } = JSON.parse(process.argv[2]);
const onRuns = (use) => async () => use(await Promise.all(inputs.map((path) => lingrank.loadRun(path))));
const [run, plan] = {
  languages: [lingrank.rankLanguages, lingrank.planLanguages],
  accuracy: [lingrank.measureAccuracy, lingrank.planAccuracy],
  score: [lingrank.scoreTranslations, lingrank.planScore],
  translations: [lingrank.rankTranslations, lingrank.planTranslations],
  calibrate: [lingrank.calibrate, lingrank.planCalibration],
  compare: [onRuns(lingrank.compareRuns)],
  report: [onRuns(lingrank.renderReport)],
}[command];

const { timing } = await (dryRun ? plan : run)(inputs[0], options);
console.log(JSON.stringify({ timing }));
