// Which translation solution is best in each language? The default table is model-written.
//   node examples/translations.js [table]
import { fileURLToPath } from "node:url";
import { rankTranslations, saveRun } from "lingrank";

const table = process.argv[2] ?? fileURLToPath(new URL("translations.csv", import.meta.url));

// The open pair is two embedding models, which need no key. Scores that the table holds are used as they are.
const run = await rankTranslations(table, { pairs: ["open"] });

for (const { name, ranking, explanation } of run.languages) {
  const unbeaten = ranking?.filter(({ rank }) => rank.best === 1).map(({ solution }) => solution);
  console.log(`${name}: ${unbeaten?.join(" or ") ?? "cannot tell"}\n  ${explanation}`);
}
await saveRun(run, "runs/example-translations");
