import { z } from "zod";
import { LingrankError } from "../errors.js";
import { checkLimits, type RunOptions } from "../options.js";
import { RANKING_SCORES, type RankingScore } from "../record/languages.js";

export interface LanguageOptions extends RunOptions {
  /** `udhr` (the default), `opus100`, `flores`, or a file or folder. */
  corpus?: string;
  /** Codes or names, or `["all"]`. Default: all, except for `udhr`, where it is a sample of 16. */
  languages?: readonly string[];
  /** The language that the others are measured against. Default English. */
  baseline?: string;
  /** At most this many pairs per language, taken in a seeded order. */
  limit?: number;
  /** Blocks counted from 1. Default: the paper's, scaled to the model's depth. */
  layers?: readonly number[] | "all";
  /** The score that sorts and ranks. Default `alignment`. */
  by?: RankingScore;
  /** Stops each language once the interval of its `by` score reaches no further than this to either side. */
  within?: number;
  /** How many eigenvalues double variance takes. Default 10. */
  components?: number;
  /** The corpus is not parallel, and only its geometry is measured. */
  monolingual?: boolean;
  /** A table with a figure per language, or a saved accuracy run, to correlate with each score. */
  against?: string;
  /** The column of `against` that holds the figure, where it has several. */
  againstColumn?: string;
  /** The figure of languages that `against` does not list. Default: they are left out. */
  unlisted?: number;
}

const MAX_COMPONENTS = 100;

const limits = z.object({
  languages: z.array(z.string()).min(1).optional(),
  limit: z.int().min(1).optional(),
  layers: z.union([z.literal("all"), z.array(z.int().min(1)).min(1)], 'expected "all" or layers from 1').optional(),
  by: z.enum(RANKING_SCORES).optional(),
  within: z.number().positive().optional(),
  components: z.int().min(2).max(MAX_COMPONENTS).optional(),
  unlisted: z.number().optional(),
});

export function checkLanguageOptions(options: LanguageOptions): void {
  checkLimits(limits, options);
  if (options.against === undefined && (options.againstColumn ?? options.unlisted) !== undefined) {
    refuse("--against-column and --unlisted describe the file of --against, which is missing.");
  }
  if (options.monolingual && options.corpus === undefined) refuse("--monolingual needs --corpus.");
  if (options.monolingual && (options.within ?? options.baseline) !== undefined) {
    refuse("--monolingual text has no baseline and no intervals, so --baseline and --within do not apply.");
  }
}

function refuse(message: string): never {
  throw new LingrankError("bad-option", message);
}
