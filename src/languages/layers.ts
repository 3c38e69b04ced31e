import { LingrankError } from "../errors.js";

const PAPER_LAYERS = [5, 10, 15, 20, 25];
const PAPER_BLOCKS = 32;

/** Layer k is the output of block k, counted from 1. The result is in rising order, without repeats. */
export function chooseLayers(blocks: number, wanted?: readonly number[] | "all"): number[] {
  if (wanted === "all") return Array.from({ length: blocks }, (_, index) => index + 1);
  const layers = wanted ?? defaultLayers(blocks);
  const outside = layers.find((layer) => layer > blocks);
  if (outside !== undefined) {
    throw new LingrankError("bad-option", `There is no layer ${outside}: this model has layers 1 to ${blocks}.`);
  }
  return [...new Set(layers)].sort((a, b) => a - b);
}

function defaultLayers(blocks: number): number[] {
  if (blocks >= 25 && blocks <= 40) return PAPER_LAYERS;
  return PAPER_LAYERS.map((layer) => Math.max(1, Math.round((blocks * layer) / PAPER_BLOCKS)));
}
