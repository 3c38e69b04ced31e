import { tokenizerFile } from "../../engine/model/tokenizer.js";
import type { Program } from "../../engine/programs/program.js";
import type { SmoothingSample } from "../../engine/quantise/smoothing.js";
import type { PinnedModel } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import type { TextPair } from "../metric.js";

/** Each pair's token ids, and whether they had to be cut. */
export type PairEncoder = (pairs: readonly TextPair[]) => Promise<{ ids: number[][]; cut: boolean[] }>;

export interface QualityModel {
  /** Gives one number for each sequence. */
  program: Program;
  openEncoder(): Promise<PairEncoder>;
  isExact: SmoothingSample["isExact"];
}

/** What sets one kind of reference-free quality model apart from the others. */
export interface QualityFamily {
  higherIsBetter: boolean;
  /** The ends that scores are clamped to. */
  range?: readonly [number, number];
  /** Both are said before a download. */
  licence: string;
  howToAccept?: string;
  /** What to do where the weights cannot be had, besides what holds for every family. */
  otherWay?: string;
  open(model: PinnedModel, control: Control): Promise<QualityModel>;
  /** For a family whose `open` downloads the weights: a model of about the same cost that needs no download. */
  sketch?(model: PinnedModel, control: Control): Promise<QualityModel>;
}

/** The repository that holds a model's tokenizer: its own if `isComplete`, else `name`, whose revision joins its source. */
export async function tokenizerHolder({ repository, borrow }: PinnedModel, isComplete: boolean, name: string) {
  if (isComplete) return { lender: repository, source: repository.source };
  const borrowed = await borrow(name);
  // Workers ask by commit, and only a fetch by the branch's name lets a later run find that commit offline.
  const file = tokenizerFile(borrowed.lender);
  if (file) await borrowed.lender.fetch(file);
  return borrowed;
}
