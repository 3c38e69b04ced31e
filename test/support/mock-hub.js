import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { scratch } from "./scratch.js";

const digest = (algorithm, ...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash(algorithm)).digest("hex");

/** An HTTP server on a free loopback port, with its `url` and the `requests` it has had. */
export async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/**
 * A stand-in for the Hugging Face hub, which serves `files` (path to contents) under every name.
 * `intercept(request, response)` may answer instead, by returning true. `send(response, bytes)` writes a file's bytes.
 */
export async function mockHub(files) {
  const hub = await serve((request, response) => {
    if (hub.intercept?.(request, response)) return;
    const path = decodeURIComponent(new URL(request.url, hub.url).pathname);
    if (path.includes("/revision/")) return response.end(JSON.stringify({ sha: hub.commit() }));
    if (path.includes("/tree/")) return response.end(JSON.stringify(hub.tree()));
    const bytes = Buffer.from(hub.files[path.replace(/^.*\/resolve\/\w+\//, "")]);
    const [asked, start = 0, last = bytes.length - 1] = /bytes=(\d+)-(\d+)?/.exec(request.headers.range ?? "") ?? [];
    const part = bytes.subarray(Number(start), Number(last) + 1);
    const range = asked && { "content-range": `bytes ${start}-${last}/${bytes.length}` };
    response.writeHead(range ? 206 : 200, { "content-length": part.length, ...range });
    hub.send(response, part);
  });
  hub.files = files;
  hub.send = (response, bytes) => response.end(bytes);
  hub.commit = () => digest("sha1", JSON.stringify(hub.tree()));
  hub.downloads = () => hub.requests.filter(({ url }) => url.includes("/resolve/"));
  hub.tree = () =>
    Object.entries(hub.files).map(([path, contents]) => {
      const size = Buffer.byteLength(contents);
      const lfs = path.endsWith(".safetensors") ? { oid: digest("sha256", contents), size } : undefined;
      return { type: "file", path, size, oid: digest("sha1", `blob ${size}\0`, contents), lfs };
    });
  return hub;
}

/** Points this process at a mock hub and an empty download cache. The hub closes when the test ends. */
export async function useHub(context, files) {
  const hub = await mockHub(files);
  context.after(hub.close);
  const folders = { HF_HOME: scratch(), HF_HUB_CACHE: scratch() };
  const direct = { NO_PROXY: "127.0.0.1", no_proxy: "127.0.0.1" };
  Object.assign(process.env, folders, direct, { HF_ENDPOINT: hub.url, HF_HUB_OFFLINE: "0", HF_TOKEN: "" });
  return hub;
}
