import { countLost, withoutMarkup } from "../formats/translations/markup.js";
import type { SourceSegment } from "../formats/translations/source.js";
import { counted, listed } from "../present/format.js";
import type { TranslatedRow, TranslatorResult } from "../record/translate.js";
import { groupBy, median, sum } from "../stats/descriptive.js";
import type { Locale } from "./locale.js";
import type { Delivery, MadeTranslation, Order } from "./translator.js";

export interface TranslateJob extends Pick<Order, "from" | "into"> {
  segments: SourceSegment[];
}

/** Null where nothing was counted. */
const total = (counts: (number | null)[]) => (counts.some((count) => count !== null) ? sum(counts.map(Number)) : null);

/** What one solution has made of a job so far. */
export class Deliveries {
  readonly order: Order;
  readonly #delivered: Map<Locale, Map<string, Delivery>>;

  constructor(private readonly job: TranslateJob) {
    this.#delivered = new Map(job.into.map((language) => [language, new Map()]));
    this.order = {
      ...job,
      texts: [...new Set(job.segments.map(({ text }) => text.trim()))],
      deliver: (text, language, delivery) => {
        const isEmpty = "text" in delivery && delivery.text.trim() === "";
        this.#delivered.get(language)!.set(text, isEmpty ? { refusal: "The reply was empty." } : delivery);
      },
    };
  }

  resultOf(solution: string) {
    const rows: TranslatedRow[] = [];
    const refusals: TranslatorResult["refusals"] = [];
    const made = new Set<MadeTranslation>();
    for (const [language, delivered] of this.#delivered) {
      const refused: { id: string; reason: string }[] = [];
      for (const segment of this.job.segments) {
        const delivery = delivered.get(segment.text.trim());
        if (!delivery) continue;
        if ("refusal" in delivery) refused.push({ id: segment.id, reason: delivery.refusal });
        else {
          made.add(delivery);
          rows.push(this.#rowOf(language, segment, solution, delivery));
        }
      }
      for (const [reason, alike] of groupBy(refused, ({ reason }) => reason))
        refusals.push({ language: language.id, reason, segments: alike.map(({ id }) => id) });
    }
    const each = <Value>(get: (translation: MadeTranslation) => Value) => Array.from(made, get);
    const codes = (text: string) => withoutMarkup(text).codes;
    const totals = {
      translated: rows.length,
      characters: sum(each(({ characters }) => characters)),
      inputTokens: total(each(({ inputTokens }) => inputTokens)),
      outputTokens: total(each(({ outputTokens }) => outputTokens)),
      latencySeconds: made.size > 0 ? median(each(({ callSeconds }) => callSeconds)) : null,
      lostPlaceholders: rows.filter(
        ({ source, translation, segment }) => countLost(codes(source), codes(translation), segment) > 0,
      ).length,
      refusals,
    };
    return { rows, totals };
  }

  #rowOf(language: Locale, { id, document, text: source }: SourceSegment, solution: string, made: MadeTranslation) {
    const [before, after] = [source.slice(0, -source.trimStart().length), source.slice(source.trimEnd().length)];
    return {
      ...{ language: language.id, segment: id, document: document ?? null, solution, source },
      translation: before + made.text.trim() + after,
      characters: made.characters,
      tokens: total([made.inputTokens, made.outputTokens]),
      seconds: Number((made.callSeconds / made.callTexts).toPrecision(4)),
      sourceLanguage: this.job.from?.id ?? null,
    };
  }
}

export function solutionWarnings(result: TranslatorResult): string[] {
  const { solution, service, cached, lostPlaceholders, refusals, failure } = result;
  const refused = Array.from(
    groupBy(refusals, ({ language }) => language),
    ([language, own]) => {
      const ids = own.flatMap(({ segments }) => segments);
      const reasons = own
        .slice(0, 2)
        .map(({ reason }) => reason)
        .join(" ");
      return `${solution} gave no translation into ${language} of ${counted(ids.length, "segment")} (${listed(ids, 3)}). ${reasons}`;
    },
  );
  const afresh = `If its program has changed, run: lingrank cache clear ${JSON.stringify(`command:${solution}`)}`;
  return [
    ...refused,
    lostPlaceholders > 0 && `${solution} lost a placeholder or tag in ${counted(lostPlaceholders, "translation")}.`,
    service === "command" &&
      cached > 0 &&
      `${counted(cached, "translation")} by ${solution} came from the cache. ${afresh}`,
    failure !== null && `${solution} stopped early. ${failure}`,
  ].flatMap((warning) => warning || []);
}
