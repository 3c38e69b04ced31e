// https://cloud.google.com/translate/docs/reference/rest/v2/translate

import { z } from "zod";
import type { Api } from "../net/api.js";
import { codeIn } from "./locale.js";
import { restTranslator } from "./rest.js";

const GOOGLE: Api = {
  name: "Google Cloud Translation",
  goods: "Translations",
  address: {
    variable: "GOOGLE_CLOUD_TRANSLATE_ENDPOINT",
    usual: "https://translation.googleapis.com/language/translate/v2",
  },
  // In the address, it would reach proxies' logs.
  key: { variable: "GOOGLE_TRANSLATE_API_KEY", header: "x-goog-api-key" },
  diagnose(status, said) {
    if (status !== 400 && status !== 403 && status !== 429) return undefined;
    if (/daily ?limit|per day/i.test(said)) return "quota";
    if (status === 429 || /rate ?limit/i.test(said)) return "busy";
    if (status === 403 || /API.key/i.test(said)) return "key";
    if (/too long|payload size|too many text/i.test(said)) return "length";
    // An unknown code gets no more than "Invalid Value".
    return /language|invalid value/i.test(said) ? "language" : undefined;
  },
};

const CODES = {
  ...{ zh: "zh-CN", "zh-Hant": "zh-TW", nb: "no", fil: "tl", prs: "fa-AF", mni: "mni-Mtei" },
  ...{ "pt-PT": "pt-PT", "fr-CA": "fr-CA" },
};

export const googleTranslator = () =>
  restTranslator({
    service: "google",
    api: GOOGLE,
    path: "",
    field: "q",
    // Google recommends 5,000 characters a request.
    size: { texts: 128, bytes: 5000 },
    settings: (from, into) => ({
      source: from ? codeIn(CODES, { ...from, region: null }) : undefined,
      target: codeIn(CODES, into),
      format: "html",
    }),
    reply: z
      .object({ data: z.object({ translations: z.array(z.object({ translatedText: z.string() })) }) })
      .transform(({ data }) => data.translations.map(({ translatedText: text }) => ({ text }))),
  });
