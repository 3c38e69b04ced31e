import { tokenizerFile } from "../../engine/model/tokenizer.js";
import type { Program } from "../../engine/programs/program.js";
import type { SmoothingSample } from "../../engine/quantise/smoothing.js";
import type { PinnedModel } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import type { TextPair } from "../metric.js";

export interface EncodedPairs {
  /** The token sequences to run. */
  ids: number[][];
  /** For each pair, whether it had to be cut. */
  cut: boolean[];
  /** Each pair's score, from the sequences' outputs. Without it, each pair is a sequence whose output is its score. */
  scores?(rows: Float32Array[]): Promise<ArrayLike<number>>;
}

export type PairEncoder = (pairs: readonly TextPair[]) => Promise<EncodedPairs>;

export interface QualityModel {
  program: Program;
  openEncoder(): Promise<PairEncoder>;
  isExact: SmoothingSample["isExact"];
}

/** What sets one kind of quality model apart from the others. */
export interface QualityFamily {
  higherIsBetter: boolean;
  needsReference?: true;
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
