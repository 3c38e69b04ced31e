import type { Graph, Value } from "../graph.js";
import { filled, scaleColumns } from "../matrix.js";
import { linear, type Projection, readingRotated, writingRotated } from "./linear.js";
import { type RmsNorm, rmsNorm } from "./norm.js";
import { Rotation } from "./rotation.js";

/**
 * The residual stream of a model that reads it only through RMSNorm. That norm commutes with a rotation once its
 * gain is part of the next weights, so a quantised stream stays rotated from end to end at no cost.
 */
export class ResidualStream {
  readonly #rotation: Rotation;

  constructor(
    private readonly graph: Graph,
    width: number,
  ) {
    this.#rotation = new Rotation(graph, width, 64);
  }

  enter(embeddings: Value): Value {
    return this.#rotation.apply(embeddings);
  }

  /** The hidden states as the model itself has them. */
  states(stream: Value): Value {
    return this.#rotation.undo(stream);
  }

  /** Normalises the stream and projects it. */
  read(stream: Value, norm: RmsNorm, source: Projection): Value {
    const { graph } = this;
    if (!graph.quantised) return linear(graph, rmsNorm(graph, stream, norm), source);
    const normalised = rmsNorm(graph, stream, { ...norm, gain: filled(1, norm.gain.columns) });
    const folded = { ...source, weight: scaleColumns(source.weight, norm.gain) };
    return linear(graph, normalised, readingRotated(this.#rotation, folded));
  }

  /** Projects `x` and adds it to the stream. */
  write(stream: Value, x: Value, source: Projection): Value {
    return this.graph.add(stream, linear(this.graph, x, writingRotated(this.#rotation, source)));
  }
}
