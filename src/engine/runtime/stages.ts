import { Graph, type Target, tensorBytes, type Value } from "../graph/graph.js";
import type { Program, State } from "../programs/program.js";

/** A range of a program's steps as one graph. Its state comes and goes in float32. */
export interface Stage {
  graph: Graph;
  inputs: State;
  outputs: State;
}

/** Cuts a program into stages that each hold at most `limit` bytes, or else a single step. */
export function buildStages(program: Program, target: Target, limit = Infinity): Stage[] {
  const whole = new Graph(target, program.sharesPrefix, program.quantisedLinear);
  const ranges = [{ first: 0, before: {} as State, bytes: 0 }];
  let state: State = {};
  program.steps.forEach((step, index) => {
    const [before, bytesBefore] = [state, heldBytes(whole)];
    state = step(whole, state);
    const bytes = heldBytes(whole) - bytesBefore;
    const range = ranges.at(-1)!;
    if (index > 0 && range.bytes + bytes > limit) ranges.push({ first: index, before, bytes });
    else range.bytes += bytes;
  });

  if (ranges.length === 1)
    return [{ graph: whole, inputs: {}, outputs: { output: whole.cast(state.output!, "float32") } }];
  return ranges.map(({ first, before }, index) => {
    const graph = new Graph(target, program.sharesPrefix, program.quantisedLinear);
    const inputs = mapState(before, (_, name) => ({ name: `carried ${name}`, type: "float32" }));
    const next = ranges[index + 1];
    const entered = mapState(inputs, (input, name) => graph.cast(input, before[name]!.type));
    const left = program.steps.slice(first, next?.first).reduce((now, step) => step(graph, now), entered);
    const outputs = mapState(next ? left : { output: left.output! }, (value) => graph.cast(value, "float32"));
    return { graph, inputs, outputs };
  });
}

export function weightBytes(graph: Graph): number {
  return graph.conversions.flatMap(({ parts }) => parts).reduce((sum, part) => sum + tensorBytes(part), 0);
}

/** In float32, and twice while it is copied out of the runtime. */
const BYTES_PER_CACHED_VALUE = 4 * 2;

/** The weights, and the KV cache. */
export function heldBytes(graph: Graph): number {
  const cached = [...graph.kvCache.values()].reduce((sum, { mostValues }) => sum + mostValues, 0);
  return weightBytes(graph) + cached * BYTES_PER_CACHED_VALUE;
}

export function tensorsNeeded(stages: Stage[]): string[] {
  return [
    ...new Set(stages.flatMap(({ graph }) => [...graph.conversions, ...graph.feeds].flatMap(({ needs }) => needs))),
  ];
}

function mapState(state: State, change: (value: Value, name: string) => Value): State {
  return Object.fromEntries(Object.entries(state).map(([name, value]) => [name, change(value, name)]));
}
