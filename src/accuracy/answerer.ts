import type { Usage } from "../jobs/usage.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import type { SignatureParts } from "../record/common.js";
import type { Plan } from "../record/plan.js";
import type { QuestionSet } from "./question-sets.js";

/** Null for a question that exceeds the model's context by itself. `letter` is null for a reply that names none. */
export type GivenAnswer = { letter: number | null; shots: number; tokens: number } | null;

/** A model that can be asked, here or on a server. */
export interface Answerer {
  /** What a prompt has to fit, in words. */
  limit: string;
  plan(sets: QuestionSet[], size: string): Promise<Plan>;
  answer(
    sets: QuestionSet[],
    usage: Usage,
  ): Promise<{
    /** By set and question. */
    answers: GivenAnswer[][];
    signature: SignatureParts;
    model: AccuracyRecord["model"];
    engine: Pick<AccuracyRecord["settings"], "device" | "precision">;
  }>;
}
