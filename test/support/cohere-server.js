import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { scratch } from "./scratch.js";

export const KEY = "test-key-0123456789";
const INPUT_TYPES = ["search_document", "search_query", "classification", "clustering", "image"];

/** Not of unit length, and different for each input type, as the service's vectors may be. */
export function vectorOf(text, inputType = "search_document") {
  return Array.from(createHash("sha256").update(`${inputType}:${text}`).digest(), (byte) => (byte - 100) / 50);
}

function answer(request, body) {
  const { authorization } = request.headers;
  if (request.method !== "POST" || request.url !== "/v2/embed") return { status: 404, body: { message: "not found" } };
  if (authorization !== `Bearer ${KEY}`)
    return { status: 401, body: { message: `invalid api token: ${authorization}` } };
  const isValid =
    INPUT_TYPES.includes(body.input_type) && body.texts.length <= 96 && body.texts.every((text) => text.trim());
  if (!isValid || body.embedding_types?.[0] !== "float") return { status: 400, body: { message: "invalid request" } };
  const embeddings = { float: body.texts.map((text) => vectorOf(text, body.input_type)) };
  const meta = { billed_units: { input_tokens: 3 * body.texts.length } };
  return { status: 200, body: { id: "1", embeddings, texts: body.texts, meta } };
}

/**
 * A loopback stand-in for Cohere's embed endpoint, which the environment points to until the test ends.
 * Each entry of `script` replaces one answer: `{ status, headers, body }`, "hang up", or null for the usual one.
 */
export async function cohereServer(t, script = []) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const reply = script.shift() ?? answer(request, body);
    calls.push({ ...body, status: reply.status });
    if (reply === "hang up") return request.socket.destroy();
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.body ?? { message: "try later" }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  process.env.CO_API_URL = `http://127.0.0.1:${server.address().port}`;
  process.env.CO_API_KEY = KEY;
  process.env.no_proxy = "127.0.0.1";
  process.env.LINGRANK_CACHE = scratch();
  t.after(() => server.close().closeAllConnections());
  return { calls, paid: () => calls.filter(({ status }) => status === 200).flatMap(({ texts }) => texts) };
}
