import type { Program } from "../../engine/programs/program.js";
import type { SmoothingSample } from "../../engine/quantise/smoothing.js";
import type { Repository } from "../../hub/repository.js";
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
  open(repository: Repository, control: Control): Promise<QualityModel>;
  /** For a family whose `open` downloads the weights: a model of about the same cost that needs no download. */
  sketch?(repository: Repository, control: Control): Promise<QualityModel>;
}
