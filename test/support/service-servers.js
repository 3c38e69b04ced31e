// Loopback stand-ins for OpenAI, DeepL and Google Cloud Translation, after their documentation. Their "translation"
// is the text in capitals.

import { json } from "node:stream/consumers";
import { SaxesParser } from "saxes";
import { serve } from "./mock-hub.js";
import { scratch } from "./scratch.js";

export const KEY = "test-key-0123456789";

export const busy = (status, body) => ({ status, body, headers: { "retry-after": "0" } });

/**
 * The environment points to the server until the test ends. `answer(body, request)` gives `{ status, headers, body }`,
 * and so may `server.intercept`, which is asked first.
 */
async function standIn(t, variables, answer) {
  const calls = [];
  let active = 0;
  const server = await serve(async (request, response) => {
    const call = await json(request);
    calls.push(call);
    server.mostAtOnce = Math.max(server.mostAtOnce ?? 0, ++active);
    const reply = (await server.intercept?.(call, request)) ?? answer(call, request);
    active--;
    call.status = reply.status ?? 200;
    response.writeHead(call.status, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.body ?? {}));
  });
  t.after(server.close);
  Object.assign(process.env, variables(server.url), { no_proxy: "127.0.0.1", LINGRANK_CACHE: scratch() });
  return Object.assign(server, { calls });
}

export const openaiError = (status, message, code = null) => ({ status, body: { error: { message, code } } });

export const completion = (content, finish_reason = "stop", more = {}) => ({
  body: {
    choices: [{ index: 0, finish_reason, message: { role: "assistant", content, refusal: null, ...more } }],
    usage: { prompt_tokens: 20, completion_tokens: 5 },
  },
});

/** `reply(lastMessage, call)` gives a message's content or a whole answer. */
export function openaiServer(t, reply = (text) => text.toUpperCase()) {
  const variables = (url) => ({ OPENAI_BASE_URL: `${url}/v1/`, OPENAI_API_KEY: KEY });
  return standIn(t, variables, (call, { url, headers: { authorization } }) => {
    if (url !== "/v1/chat/completions") return openaiError(404, "Invalid URL");
    if (authorization && authorization !== `Bearer ${KEY}`)
      return openaiError(401, `Incorrect API key provided: ${authorization}`, "invalid_api_key");
    const given = reply(call.messages.at(-1).content, call);
    return typeof given === "string" ? completion(given) : given;
  });
}

/** Leaves alone tags, entities, and what `kept` matches. */
const capitals = (markup, kept) =>
  markup.replace(new RegExp(`(${kept}|<[^>]*>|&\\w+;)|[^<&]+`, "gs"), (text, same) => same ?? text.toUpperCase());

const DEEPL_TARGETS = "DE FR TH NB EN-US EN-GB PT-BR PT-PT ES ES-419 ZH-HANS ZH-HANT".split(" ");

export function deeplServer(t) {
  const variables = (url) => ({ DEEPL_SERVER_URL: url, DEEPL_AUTH_KEY: KEY });
  const error = (status, message) => ({ status, body: { message } });
  return standIn(t, variables, (call, { url, headers }) => {
    if (url !== "/v2/translate") return error(404, "Not found");
    if (headers.authorization !== `DeepL-Auth-Key ${KEY}`) return error(403, "Forbidden");
    if (headers["content-length"] > 128 * 1024) return error(413, "Request Entity Too Large");
    if (call.text.length > 50) return error(400, "Too many texts");
    if (!/^[A-Z]{2,3}$/.test(call.source_lang ?? "EN")) return error(400, "Value for 'source_lang' not supported.");
    if (!DEEPL_TARGETS.includes(call.target_lang)) return error(400, "Value for 'target_lang' not supported.");
    try {
      for (const text of call.text) new SaxesParser().write(`<text>${text}</text>`).close();
    } catch {
      return error(400, "Tag handling parsing failed, please check input.");
    }
    const [ignored] = call.tag_handling === "xml" ? call.ignore_tags : [];
    const translations = call.text.map((text) => ({
      detected_source_language: "EN",
      text: capitals(text, `<${ignored}\\b.*?</${ignored}>`),
      billed_characters: [...text.replace(/<[^>]*>/g, "")].length,
    }));
    return { body: { translations } };
  });
}

export const googleError = (code, message, reason) => ({
  ...busy(code),
  body: { error: { code, message, errors: [{ message, domain: "global", reason }] } },
});

export function googleServer(t) {
  const path = "/language/translate/v2";
  const variables = (url) => ({ GOOGLE_CLOUD_TRANSLATE_ENDPOINT: url + path, GOOGLE_TRANSLATE_API_KEY: KEY });
  return standIn(t, variables, ({ q, target, format = "html" }, { url, headers }) => {
    if (url !== path) return googleError(404, "Not found", "notFound");
    if (headers["x-goog-api-key"] !== KEY)
      return googleError(400, "API key not valid. Please pass a valid API key.", "badRequest");
    if (q.length > 128) return googleError(400, "Too many text segments", "invalid");
    if (!"de fr th no en es pt pt-PT zh-CN zh-TW yo".split(" ").includes(target))
      return googleError(400, "Invalid Value", "invalid");
    const asHtml = (text) =>
      capitals(text.replace(/\s+/g, " "), '<span translate="no".*?</span>')
        .replaceAll("'", "&#39;")
        .replace(/"(?![^<]*>)/g, "&quot;")
        .replaceAll("/>", ">");
    const translations = q.map((text) => ({ translatedText: format === "html" ? asHtml(text) : text.toUpperCase() }));
    return { body: { data: { translations } } };
  });
}
