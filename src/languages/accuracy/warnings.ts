import type { AccuracyRecord, AccuracyResult } from "../../record/accuracy.js";
import { counted, listed } from "../../units.js";
import type { Exam } from "./exams.js";

const UNPAIRED =
  "The languages do not have the same questions, so the comparison is unpaired: " +
  "a difference may come from the questions and not from the language.";

/** What is known before the model runs. */
export function examWarnings(exams: Exam[], design: AccuracyRecord["task"]["design"]): string[] {
  const incomplete = exams.flatMap((exam) => exam.incomplete);
  const leftOut = `Left out ${counted(incomplete.length, "row")} without a question, an answer or all options. The first: ${incomplete[0]}.`;
  return [...(design === "unpaired" ? [UNPAIRED] : []), ...(incomplete.length > 0 ? [leftOut] : [])];
}

export function resultWarnings(results: AccuracyResult[], maxTokens: number): string[] {
  const limit = counted(maxTokens, "token");
  const tally = (field: "shortened" | "tooLong") =>
    listed(results.flatMap((result) => (result[field] > 0 ? `${result.id} (${result[field]})` : [])));
  const [shortened, tooLong] = [tally("shortened"), tally("tooLong")];
  const guessing = results.every(({ accuracy, chance }) => !accuracy || accuracy.low! <= chance!);
  return [
    shortened && `Some questions were asked after fewer examples, to fit ${limit}: ${shortened}.`,
    tooLong && `Some questions are longer than ${limit} by themselves, and were left out: ${tooLong}.`,
    guessing && "No language is clearly above chance, so this run says little about which ones the model knows.",
  ].flatMap((warning) => warning || []);
}
