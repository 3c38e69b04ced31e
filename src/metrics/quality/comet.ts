import type { Graph, Value } from "../../engine/graph/graph.js";
import { meanOfTokens, perToken } from "../../engine/graph/layers/tokens.js";
import type { Model } from "../../engine/model/model.js";
import { loadTokenizer } from "../../engine/model/tokenizer.js";
import { openRowFunction } from "../../engine/runtime/row-function.js";
import type { Control } from "../../options.js";
import { cometLoader, PADDING } from "./comet-model.js";
import { regressionSchema } from "./comet-settings.js";
import type { PairEncoder, QualityFamily } from "./family.js";
import { type Estimator, head, layerMixSteps } from "./layer-mix.js";

/** COMET with a reference. It reads each text by itself, so a source and a reference serve all their translations. */
export const comet: QualityFamily = {
  higherIsBetter: true,
  needsReference: true,
  licence: "wmt22-comet-da is licensed under Apache 2.0.",
  ...cometLoader({
    name: "comet",
    schema: regressionSchema,
    isSparse: ({ layer_transformation }) => layer_transformation === "sparsemax",
    assemble: (model, estimator, control) => ({
      steps: layerMixSteps(model, estimator, meanWithoutPadding),
      openEncoder: () => textEncoder(model, estimator, control),
    }),
  }),
};

/** COMET blanks padding by its value, and with it any "<pad>" in the text. */
function meanWithoutPadding(graph: Graph, states: Value): Value {
  const isText = perToken(graph, "is text", (sequence, position) => Number(sequence[position] !== PADDING));
  return meanOfTokens(graph, graph.multiply(states, graph.cast(graph.reshape(isText, -1, 1), "float32")));
}

async function textEncoder(model: Model, estimator: Estimator, control: Control): Promise<PairEncoder> {
  const tokenizer = await loadTokenizer(model.repository, control, "encoder");
  // Its weights are read only once there is something to score, which a plan has not.
  let estimate: ReturnType<typeof openRowFunction> | undefined;
  const scoreOf = (graph: Graph, row: Value) => {
    const [own, reference, source] = graph.outputs(3, "Split", [row], { axis: 1, num_outputs: 3 }) as [
      Value,
      Value,
      Value,
    ];
    const against = (other: Value) => [graph.multiply(own, other), graph.op("Abs", [graph.op("Sub", [own, other])])];
    const features = [own, reference, ...against(reference), ...against(source)];
    return head(graph, graph.op("Concat", features, { axis: 1 }), features.length * model.width, estimator);
  };

  return async (pairs) => {
    const triples = pairs.map(({ translation, reference, source }) => [translation, reference!, source]);
    const texts = [...new Set(triples.flat())];
    const places = new Map(texts.map((text, place) => [text, place]));
    const { ids, cut } = await tokenizer.encode(texts, { maxTokens: model.maxTokens - 2 });
    return {
      ids,
      cut: triples.map((triple) => triple.some((text) => cut[places.get(text)!])),
      async scores(rows) {
        const data = new Float32Array(3 * pairs.length * model.width);
        for (const [at, text] of triples.flat().entries()) data.set(rows[places.get(text)!]!, at * model.width);
        estimate ??= openRowFunction(model.checkpoint, scoreOf, control);
        return (await estimate)({ data, dims: [pairs.length, 3 * model.width] });
      },
    };
  };
}
