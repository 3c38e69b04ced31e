import { parentPort, workerData } from "node:worker_threads";
import type { Control } from "../../options.js";
import { findHandler, type Handler, type HandlerTable, toFailure, validate } from "../handler.js";
import { THREAD_MARK, type ThreadCall, type ThreadReply } from "./pool.js";

/** Answers the calls of a `Thread`. Does nothing anywhere else, so the entry module can also be imported. */
export function serveThread(handlers: HandlerTable): void {
  if (workerData !== THREAD_MARK || !parentPort) return;
  const port = parentPort;
  const reply = (message: ThreadReply) => port.postMessage(message);
  const stop = new AbortController();
  const control: Control = { signal: stop.signal, onProgress: (event) => reply({ event }) };
  let model: { handler: Handler; loaded: unknown } | undefined;
  let current = Promise.resolve();

  async function answer(call: ThreadCall): Promise<unknown> {
    if (call.action === "run") {
      const { handler, loaded } = model!;
      return handler.run(loaded, validate(handler.work, call.work, "unit of work"), control);
    }
    const handler = await findHandler(handlers, call.kind);
    if (call.action === "prepare")
      return handler.prepare(validate(handler.task, call.task, "task"), { ...call, ...control });
    model = { handler, loaded: await handler.load(call.setup, call.slot, control) };
  }

  async function close(): Promise<void> {
    stop.abort();
    await current;
    await model?.handler.unload?.(model.loaded);
    // This ends only the thread, and only now is no native code running in it.
    process.exit();
  }

  port.on("message", (call: ThreadCall | "close") => {
    if (call === "close") return close();
    current = answer(call)
      .then((result) => reply({ result }))
      .catch((error) => reply({ failure: toFailure(error) }));
  });
}
