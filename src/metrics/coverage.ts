import { isoCode, usualCode } from "../catalog/codes.js";

// LaBSE's model card. Cohere's "Supported Languages" page lists the same languages.
const LABSE = `af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha haw he
  hi hmn hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn mr ms mt my ne nl no ny or pa
  pl pt ro ru rw si sk sl sm sn so sq sr st su sv sw ta te tg th tk tl tr tt ug uk ur uz vi wo xh yi yo zh zu`;

// The model card of paraphrase-multilingual-MiniLM-L12-v2.
const MINILM = `ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb
  nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh`;

// XLM-R's model card. COMET's README calls results in other languages unreliable.
const XLM_R = `af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy
  id is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no om or pa pl ps pt ro ru sa sd si sk sl
  so sq sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh`;

// The README of google-research/multilingual-t5.
const MT5 = `af am ar az be bg bn ca ceb co cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha haw he hi hmn ht
  hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn mr ms mt my ne nl no ny pa pl ps pt ro ru
  sd si sk sl sm sn so sq sr st su sv sw ta te tg th tl tr uk ur uz vi xh yi yo zh zu`;

const PUBLISHED_LISTS: readonly [model: RegExp, codes: string][] = [
  [/\/LaBSE\b|^embed-multilingual-(light-)?v3/, LABSE],
  [/\/paraphrase-multilingual-/, MINILM],
  [/cometkiwi|comet-da|^comet-ref/i, XLM_R],
  [/metricx/i, MT5],
];

/** Whether the model's makers publish a list of its languages, and the language (ISO 639-3) is not on it. */
export function isUnlisted(model: string, code: string): boolean {
  const codes = PUBLISHED_LISTS.find(([name]) => name.test(model))?.[1].split(/\s+/);
  return codes !== undefined && !codes.some((listed) => usualCode(isoCode(listed) ?? listed) === usualCode(code));
}
