import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Control } from "../../options.js";
import { median } from "../../stats/descriptive.js";
import { decodeData, encodeData } from "../../store/codec.js";
import { contentHash } from "../../store/content-hash.js";
import { withLock } from "../../store/lock.js";
import { publishFile } from "../../store/publish.js";
import type { Graph, Value } from "../graph/graph.js";
import { int8Linear, type Linear } from "../graph/layers/linear.js";
import { derive, type Matrix, scaleColumns, type Tensors, vector } from "../graph/matrix.js";
import type { Checkpoint } from "../model/checkpoint.js";
import type { Program } from "../programs/program.js";
import { mapTokens } from "../runtime/batch.js";
import { weightsFolder } from "../runtime/weights.js";
import { EXACT_SHARE, type Measurements, measureProjections, type TokenTest } from "./activations.js";
import { Rotation } from "./rotation.js";

/** Wider than elsewhere, and made again after smoothing even where the input arrives rotated. */
const ROTATION_BLOCK = 64;

export interface SmoothingSample {
  /** The `import.meta.url` of the code that makes the program and the sequences. */
  module: string;
  /** What the sequences are made from. Converted weights are filed under it. */
  texts: unknown;
  sequences(): Promise<number[][]>;
  /** Picks the few tokens, one a sequence at least, that gather attention and so pass their errors on to the score. */
  isExact?: TokenTest;
}

/**
 * Makes a program's 8-bit products exact enough to order translations that barely differ. Each input channel is
 * centred and scaled by what a short float32 run measured, and the weights undo both.
 * The measurements pose as tensors of the checkpoint, so they are taken only when a quantised graph is loaded.
 */
export function withSmoothing(program: Program, sample: SmoothingSample): Program {
  const { isExact } = sample;
  const label = `activations-${contentHash([program.name, sample.texts, EXACT_SHARE]).slice(0, 16)}`;

  const quantisedLinear: Linear = (graph, x, source) => {
    if ("each" in source || source.exact) return int8Linear(graph, x, source);
    const { weight } = source;
    const measured = (what: keyof Measurements, length = weight.columns): Matrix =>
      vector(JSON.stringify([label, weight.recipe, what]), length);
    const { factors, inverses } = smoothing(measured("variance"), measured("weightSquares"));
    const centred = graph.op("Sub", [x, graph.vector(measured("mean"))]);
    const rotation = new Rotation(graph, weight.columns, ROTATION_BLOCK);
    return int8Linear(graph, rotation.apply(graph.multiply(centred, graph.vector(inverses))), {
      weight: rotation.eachRow(scaleColumns(weight, factors)),
      rotated: true,
      // The projection of the mean input, with the bias.
      bias: measured("outputMean", weight.rows),
      exact: graph.target.precision === "mixed" || (isExact && indicesOf(graph, isExact)),
    });
  };

  const model = { ...program.model, modules: [...program.model.modules, sample.module] };
  const { checkpoint } = model;
  const isMeasured = (name: string) => name.startsWith(`["${label}"`);
  const stored = (names: string[]) => names.filter((name) => !isMeasured(name));
  const withMeasurements: Checkpoint = {
    missingBytes: (names) => checkpoint.missingBytes(stored(names)),
    async open(names, control) {
      const tensors = await checkpoint.open(stored(names), control);
      if (!names.some(isMeasured)) return tensors;
      const measurements = await measureOnce({ ...program, model }, sample, label, control);
      const read: Tensors["read"] = (name, shape, rows) => {
        if (!isMeasured(name)) return tensors.read(name, shape, rows);
        const [, recipe, what] = JSON.parse(name) as [string, string, keyof Measurements];
        return measurements[recipe]![what].slice();
      };
      return { ...tensors, read };
    },
  };
  return { ...program, model: { ...model, checkpoint: withMeasurements }, quantisedLinear };
}

function indicesOf(graph: Graph, isExact: TokenTest): Value {
  return graph.feed("exact tokens", "int32", 1, (batch) => {
    const flags = mapTokens(batch, (sequence, position) => Number(isExact(sequence, position)));
    const data = Int32Array.from(flags.keys()).filter((token) => flags[token]);
    return { data, dims: [data.length] };
  });
}

function measureOnce(program: Program, sample: SmoothingSample, label: string, control: Control) {
  const path = join(weightsFolder(program.model), label);
  async function readOrMeasure(): Promise<Record<string, Measurements>> {
    const kept = await readFile(path)
      .then(decodeData)
      .catch(() => undefined);
    if (kept) return kept as Record<string, Measurements>;
    const measured = await measureProjections(program, await sample.sequences(), sample.isExact, control);
    await publishFile(path, (temporary) => writeFile(temporary, encodeData(measured)));
    return measured;
  }
  return withLock(`${path}.lock`, readOrMeasure, control);
}

/** A channel that lay quiet in the few measured texts may not in others. Each gets this share of the median on top. */
const FLOOR = 0.1;

/**
 * What to divide each input channel by, and multiply its weights by: √(its deviation / its weights' norm).
 * That makes the rounding errors of both sides as small as a scaling of channels can.
 */
function smoothing(variances: Matrix, weightSquares: Matrix): { factors: Matrix; inverses: Matrix } {
  const factors = derive(`smooth ${FLOOR}`, [variances, weightSquares], (spreads, squares) => {
    const [leastSpread, leastSquare] = [floorOf(spreads), floorOf(squares)];
    return spreads.map((spread, channel) => ((spread + leastSpread) / (squares[channel]! + leastSquare)) ** 0.25);
  });
  return { factors, inverses: derive("invert", [factors], (values) => values.map((value) => 1 / value)) };
}

function floorOf(values: Float32Array): number {
  return FLOOR * median(values) + 1e-12;
}
