import { LingrankError } from "../../errors.js";
import type { Control } from "../../options.js";

/** BullMQ's minimum. Valkey reports itself as Redis 7. */
const OLDEST_REDIS = 5;

/** Refuses a server that cannot hold the queue, by its answer to `INFO`. What that leaves out is taken to be fine. */
export function checkServer(info: string, label: string, { onProgress }: Control): void {
  const field = (name: string) => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
  const refuse = (reason: string) => new LingrankError("queue", `Cannot use the queue at ${label}: ${reason}`);
  const version = field("redis_version");
  if (Number.parseInt(version ?? "", 10) < OLDEST_REDIS) {
    throw refuse(`it runs Redis ${version}. Use Redis ${OLDEST_REDIS} or later, or Valkey.`);
  }
  if (field("cluster_enabled") === "1") {
    throw refuse("it is in cluster mode, which splits up a queue's keys. Use a server without cluster mode.");
  }
  const policy = field("maxmemory_policy") ?? "noeviction";
  if (policy === "noeviction" || field("maxmemory") === "0") return;
  const message = `The server at ${label} drops keys when it is full (${policy}), which can stall a run. Set its maxmemory-policy to noeviction.`;
  onProgress?.({ type: "warning", message });
}
