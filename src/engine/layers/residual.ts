import type { Graph, Value } from "../graph.js";
import { filled, scaleColumns } from "../matrix.js";
import { linear, type Projection, readingRotated, writingRotated } from "./linear.js";
import { type Norm, normalise } from "./norm.js";
import { Rotation } from "./rotation.js";

/**
 * The residual stream of a model that reads it only through a norm. RMSNorm commutes with a rotation once its gain
 * is part of the next weights, so a quantised stream stays rotated from end to end at no cost. A stream is not
 * `rotatable` if it is read through LayerNorm, or written through any norm.
 */
export class ResidualStream {
  readonly #rotated: boolean;
  readonly #rotation: Rotation;

  constructor(
    private readonly graph: Graph,
    width: number,
    rotatable = true,
  ) {
    this.#rotated = rotatable && graph.quantised;
    this.#rotation = new Rotation(graph, width, this.#rotated ? 64 : 1);
  }

  enter(embeddings: Value): Value {
    return this.#rotation.apply(embeddings);
  }

  /** The hidden states as the model itself has them. */
  states(stream: Value): Value {
    return this.#rotation.undo(stream);
  }

  /** Normalises the stream and projects it. */
  read(stream: Value, norm: Norm, source: Projection): Value {
    const { graph } = this;
    if (!this.#rotated) return linear(graph, normalise(graph, stream, norm), source);
    const normalised = normalise(graph, stream, { ...norm, gain: filled(1, norm.gain.columns) });
    const folded = { ...source, weight: scaleColumns(source.weight, norm.gain) };
    return linear(graph, normalised, readingRotated(this.#rotation, folded));
  }

  /** Projects `x`, normalises that if there is a `norm`, and adds it to the stream. */
  write(stream: Value, x: Value, source: Projection, norm?: Norm): Value {
    const { graph } = this;
    const output = linear(graph, x, writingRotated(this.#rotation, source));
    return graph.add(stream, norm ? normalise(graph, output, norm) : output);
  }
}
