// https://developers.deepl.com/api-reference/translate/request-translation

import { z } from "zod";
import type { Api } from "../net/api.js";
import { codeIn } from "./locale.js";
import { restTranslator } from "./rest.js";
import { KEPT_TAG, PAIR_TAG } from "./shield.js";

const DEEPL: Api = {
  name: "DeepL",
  goods: "Translations",
  address: {
    variable: "DEEPL_SERVER_URL",
    usual: "https://api.deepl.com",
    forKey: (key) => (key.endsWith(":fx") ? "https://api-free.deepl.com" : undefined),
  },
  key: { variable: "DEEPL_AUTH_KEY", header: "authorization", prefix: "DeepL-Auth-Key " },
  diagnose(status, said) {
    if (status === 403) return "key";
    if (status === 456) return "quota";
    if (status !== 400) return undefined;
    if (/(source|target)_lang/.test(said)) return "language";
    return /tag handling|\btext/i.test(said) ? "text" : undefined;
  },
};

const SOURCES: Record<string, string> = { no: "nb", fil: "tl", ku: "kmr" };

const LATIN_AMERICA = "419 AR BO CL CO CR CU DO EC GT HN MX NI PA PE PR PY SV US UY VE".split(" ");
const TARGETS = {
  ...SOURCES,
  ...{ en: "en-US", pt: "pt-BR", zh: "zh-Hans" },
  ...Object.fromEntries(["en-GB", "pt-PT", "fr-CA", "de-CH"].map((code) => [code, code])),
  ...Object.fromEntries(LATIN_AMERICA.map((region) => [`es-${region}`, "es-419"])),
};

export const deeplTranslator = () =>
  restTranslator({
    service: "deepl",
    api: DEEPL,
    path: "/v2/translate",
    field: "text",
    // A request may have 128 KiB, and JSON can double a text.
    size: { texts: 50, bytes: 60_000 },
    settings: (from, into) => ({
      source_lang: from ? (SOURCES[from.language] ?? from.language).toUpperCase() : undefined,
      target_lang: codeIn(TARGETS, into).toUpperCase(),
      tag_handling: "xml",
      tag_handling_version: "v2",
      ignore_tags: [KEPT_TAG],
      non_splitting_tags: [KEPT_TAG, PAIR_TAG],
      show_billed_characters: true,
    }),
    reply: z
      .object({ translations: z.array(z.object({ text: z.string(), billed_characters: z.int().optional() })) })
      .transform(({ translations }) => translations.map(({ text, billed_characters: billed }) => ({ text, billed }))),
  });
