// A queue worker for the handler of timed-wait.js: node timed-worker.js <url>
import { runWorker } from "../../dist/jobs/queue/worker.js";
import { ENTRY } from "./timed-wait.js";

const stop = new AbortController();
process.once("SIGTERM", () => stop.abort());
await runWorker(
  { queue: process.argv[2], signal: stop.signal, onProgress: ({ message }) => console.error(message) },
  ENTRY,
);
