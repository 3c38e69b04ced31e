// Which languages does a model know?
//   node examples/languages.js [model]
import { rankLanguages, saveRun } from "lingrank";

const model = process.argv[2] ?? "HuggingFaceTB/SmolLM2-135M-Instruct";

// Ctrl-C stops the run. What was finished stays in the cache.
const stop = new AbortController();
process.once("SIGINT", () => stop.abort());

const run = await rankLanguages(model, {
  languages: ["German", "Swahili", "Thai"],
  limit: 20,
  signal: stop.signal,
  onProgress(event) {
    if (event.type !== "progress") console.error(event.message);
    else if (event.done === event.total) console.error(`${event.phase}: ${event.label}`);
  },
});

for (const { name, rank, alignment } of run.languages) {
  if (rank && alignment)
    console.log(`${name}: rank ${rank.best} to ${rank.worst}, alignment ${alignment.value.toFixed(3)}`);
  else console.log(`${name}: too few pairs`);
}
await saveRun(run, "runs/example-languages");
