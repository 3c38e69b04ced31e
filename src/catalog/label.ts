import { isDeepStrictEqual } from "node:util";
import { likelySubtags } from "./cldr.js";
import { isoCode, macrolanguage, shortCode, usualCode } from "./codes.js";
import { codeOfName, regionName, scriptName, subtagOfName } from "./names.js";

/** What a label says of one language. Nothing here is inferred. */
export interface Tag {
  code: string;
  script: string | null;
  region: string | null;
  /** Whatever else the label holds: `1996`, `valencia`. */
  variant: string | null;
}

export interface Label {
  /** Only where the label names a pair. */
  source: Tag | null;
  target: Tag;
}

/** Locales that, written in one case, could also be read as a pair of languages. */
const COMMON_LOCALES = new Set(
  `ar-ae ar-sa de-be de-ch de-li de-lu en-ca en-ie en-in en-sg en-za es-ar es-bo es-co es-cr
   fr-be fr-ca fr-ch fr-lu it-ch nl-be pt-pt zh-mo zh-sg zh-tw`.split(/\s+/),
);

const LONGEST_LABEL = 100;
const parsed = new Map<string, Label | null>();

/** Reads `de`, `deu_Latn`, `pt-BR`, `Chinese (Traditional)`, `en-de_DE` or `English to German`. Null if unknown. */
export function parseLabel(label: string): Label | null {
  if (label.length > LONGEST_LABEL) return null;
  if (!parsed.has(label)) parsed.set(label, parse(label.trim()));
  return parsed.get(label)!;
}

/** The two sides of a pair as the label spells them: `en-sr_Cyrl_RS` gives `en` and `sr_Cyrl_RS`. */
export function splitPair(label: string): [string, string] | null {
  const pair = parseLabel(label);
  if (!pair?.source) return null;
  for (const { index, 0: separator } of label.matchAll(/\s*(?:->|[-–_→>]|\sto\s)\s*/g)) {
    const sides: [string, string] = [label.slice(0, index), label.slice(index + separator.length)];
    const [source, target] = sides.map((side) => parseLabel(side)?.target);
    if (isDeepStrictEqual({ source, target }, pair)) return sides;
  }
  return null;
}

function parse(label: string): Label | null {
  const coded = parseCodes(label);
  if (coded && !coded.target.variant) return coded;
  const named = /[→>]/.test(label) ? null : parseName(label);
  if (named) return { source: null, target: named };
  return coded ?? parseSides(label);
}

function parseSides(label: string): Label | null {
  const sides = label.split(/\s*(?:->|→|>|\sto\s)\s*/);
  const [first, second, ...more] = sides.length > 1 ? sides : label.split(/\s*[-–]\s*/);
  if (!first || !second || more.length > 0) return null;
  const [source, target] = [parseLabel(first), parseLabel(second)];
  return source && target && !source.source && !target.source ? { source: source.target, target: target.target } : null;
}

function parseCodes(label: string): Label | null {
  if (!/^[a-z0-9_-]+$/i.test(label)) return null;
  const [first, ...rest] = label.split(/[-_]+/);
  const code = isoCode(first!);
  if (!code) return null;
  let source: Tag | null = null;
  let target = bareTag(code);
  let spelled = first!;
  for (const part of rest) {
    const next: string | null = source || target.variant ? null : isoCode(part);
    if (!next || namesRegion(target, spelled, part)) addSubtag(target, part);
    else if (spelled.length === 2 && part.length === 3 && macrolanguage(next) === target.code) target.code = next;
    else [source, target, spelled] = [target, bareTag(next), part];
  }
  return { source, target };
}

/** Whether the two letters after a language are its region (`de-DE`, `pt-br`) and not a second language (`en-de`). */
function namesRegion(tag: Tag, language: string, part: string): boolean {
  if (part.length !== 2 || tag.region) return false;
  const region = part.toUpperCase();
  if (part === region && language !== language.toUpperCase()) return true;
  const locale = `${language}-${part}`.toLowerCase();
  return COMMON_LOCALES.has(locale) || likelySubtags(shortCode(tag.code))?.region === region;
}

function parseName(label: string): Tag | null {
  const whole = codeOfName(label);
  if (whole) return bareTag(whole);
  const after = /^([^(,]+)[(,](.+?)\)?$/.exec(label);
  const before = /^(.+)\s(\S+)$/.exec(label);
  const [name, qualifiers] = after ? [after[1]!, after[2]!.split(",")] : [before?.[2] ?? "", [before?.[1] ?? ""]];
  const code = codeOfName(name);
  if (!code || (!after && !subtagOfName(qualifiers[0]!))) return null;
  const tag = bareTag(code);
  for (const qualifier of qualifiers) {
    if (isoCode(qualifier) !== code) addSubtag(tag, subtagOfName(qualifier) ?? qualifier.trim());
  }
  return tag;
}

const bareTag = (code: string): Tag => ({ code, script: null, region: null, variant: null });

function addSubtag(tag: Tag, part: string): void {
  const script = part.charAt(0).toUpperCase() + part.slice(1).toLowerCase();
  const region = part.toUpperCase();
  if (!tag.script && /^[a-z]{4}$/i.test(part) && scriptName(script)) tag.script = script;
  else if (!tag.region && /^([a-z]{2}|\d{3})$/i.test(part) && regionName(region)) tag.region = region;
  else if (part) tag.variant = tag.variant ? `${tag.variant} ${part}` : part;
}

/** The script that a tag names or, failing that, the usual one for its language and region. */
export function scriptOf({ code, script, region }: Tag): string | null {
  if (script) return script;
  const codes = [code, usualCode(code)].map(shortCode);
  const tags = region ? [...codes.map((language) => `${language}-${region}`), ...codes] : codes;
  return tags.map(likelySubtags).find(Boolean)?.script ?? null;
}
