// A queue worker for the handler of timed-wait.js: node timed-worker.js <url>
import { serveQueue } from "../../dist/jobs/queue/serve.js";
import { ENTRY } from "./timed-wait.js";

const stop = new AbortController();
process.once("SIGTERM", () => stop.abort());
await serveQueue(
  { queue: process.argv[2], signal: stop.signal, onProgress: ({ message }) => console.error(message) },
  ENTRY,
);
