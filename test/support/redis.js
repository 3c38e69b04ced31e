import { start } from "./child.js";
import { serve } from "./mock-hub.js";

export async function freePort() {
  const placeholder = await serve(() => {});
  placeholder.close();
  return new URL(placeholder.url).port;
}

/** A redis-server on a free loopback port that keeps nothing on disk, so that a restart loses all it held. */
export async function startRedis({ password, tls, settings = [] } = {}) {
  const port = await freePort();
  const listening = tls
    ? [
        "--port",
        "0",
        "--tls-port",
        port,
        "--tls-auth-clients",
        "no",
        "--tls-cert-file",
        tls.cert,
        "--tls-key-file",
        tls.key,
      ]
    : ["--port", port];
  const args = ["--bind", "127.0.0.1", "--save", "", ...listening, ...(password ? ["--requirepass", password] : [])];
  let server;
  const redis = {
    port: Number(port),
    url: `${tls ? "rediss" : "redis"}://127.0.0.1:${port}`,
    stop: () => server.kill(),
    async start() {
      server = start("redis-server", [...args, ...settings]);
      await server.says(/Ready to accept connections/);
    },
  };
  await redis.start();
  return redis;
}
