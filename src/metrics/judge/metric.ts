import { askAll, type ChatJob, type ChatOutcome, planChat } from "../../jobs/chat.js";
import { type ServedModel, servedModel } from "../../net/openai.js";
import { counted, whole } from "../../present/format.js";
import type { Metric, TextPair } from "../metric.js";
import { JUDGE_PROMPT_HASH, judgePrompt, materialOf, scoreIn } from "./prompt.js";

/** A served model's score from 0 to 100. NaN where it gave none, or where a text is empty: that is never sent. */
export function judgeMetric(name: string): Metric {
  const model = servedModel(name);
  return {
    plan: (pairs, options) => planChat(judging(model, pairs.map(sendable)), options),

    async score(pairs, options, usage) {
      const materials = pairs.map(sendable);
      const job = judging(model, materials);
      const scores = new Map<string | null, number>();
      const misses = new Map<string, string>();
      job.onOutcome = (outcome, material) => {
        const score = scoreOf(outcome, material);
        scores.set(material, score);
        if (Number.isNaN(score)) misses.set(material, outcome.flaw ?? "The reply held no score.");
        else misses.delete(material);
      };
      await askAll(job, options, usage);
      const share = `${whole(misses.size)} of ${counted(job.items.length, "distinct translation")}`;
      const warning = `${model.name} gave no score for ${share}, which count as missing. ${[...misses.values()].sort()[0]}`;
      return {
        values: Float64Array.from(materials, (material) => scores.get(material) ?? Number.NaN),
        signature: { model: model.name, server: model.host, prompt: JUDGE_PROMPT_HASH },
        truncated: 0,
        warnings: misses.size > 0 ? [warning] : [],
      };
    },
  };
}

const sendable = (pair: TextPair) => (pair.source.trim() && pair.translation.trim() ? materialOf(pair) : null);

const scoreOf = ({ answer, flaw }: ChatOutcome, material: string) => (flaw ? Number.NaN : scoreIn(answer, material));

const judging = (model: ServedModel, materials: (string | null)[]): ChatJob<string> => ({
  model,
  items: [...new Set(materials)].filter((material) => material !== null),
  prompt: judgePrompt,
  isMiss: (outcome, material) => Number.isNaN(scoreOf(outcome, material)),
});
