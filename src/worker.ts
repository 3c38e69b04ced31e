import type { HandlerTable } from "./jobs/handler.js";
import { serveThread } from "./jobs/threads/serve.js";

/** Every kind of work that threads and queue workers do, by the handler's `kind`. */
// biome-ignore format: one handler a line
export const HANDLERS: HandlerTable = {
  languages: async () => (await import("./languages/scores/handler.js")).languagesHandler,
  accuracy: async () => (await import("./accuracy/handler.js")).accuracyHandler,
  embedding: async () => (await import("./metrics/embedding/handler.js")).embeddingHandler,
  quality: async () => (await import("./metrics/quality/handler.js")).qualityHandler,
};

serveThread(HANDLERS);
