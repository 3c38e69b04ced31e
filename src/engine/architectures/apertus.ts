import type { Graph, Value } from "../graph/graph.js";
import { derive, vector } from "../graph/matrix.js";
import { decoderNetwork } from "./decoder.js";
import { only } from "./fields.js";
import { flag, headNormsOf, llamaDecoder, llamaFields, llamaSchema, rmsNormModule } from "./llama.js";
import type { Architecture } from "./network.js";

const schema = llamaSchema(
  // Each block has xIELU in place of the activation that Llama's fields need.
  llamaFields.extend({ attention_bias: flag, hidden_act: only("xielu").transform(() => "silu" as const) }),
  {
    vocab_size: 131_072,
    intermediate_size: 14_336,
    hidden_act: "xielu",
    max_position_embeddings: 65_536,
    rms_norm_eps: 1e-5,
    rope_theta: 12_000_000,
    rope_parameters: {
      type: "llama3",
      factor: 8,
      original_max_position_embeddings: 8192,
      low_freq_factor: 1,
      high_freq_factor: 4,
    },
  },
);

const SLOPE = 0.5;

/** Quadratic above zero and exponential below, each with a learned factor. */
const xielu = (name: string) => (graph: Graph, input: Value) => {
  const factor = (side: string, least: number) => {
    const softplus = (value: number) => Math.max(value, 0) + Math.log1p(Math.exp(-Math.abs(value)));
    const learned = derive(`softplus + ${least}`, [vector(`${name}.alpha_${side}`, 1)], (values) =>
      values.map((value) => least + softplus(value)),
    );
    return graph.vector(learned, "float32");
  };
  const x = graph.cast(input, "float32");
  const above = graph.op("Relu", [x]);
  const below = graph.op("Sub", [graph.op("Elu", [x]), x]);
  const curved = graph.add(
    graph.multiply(graph.multiply(above, above), factor("p", 0)),
    graph.multiply(below, factor("n", SLOPE)),
  );
  return graph.cast(graph.add(curved, graph.times(x, SLOPE)), input.type);
};

/** Qwen 3's attention, and an MLP without a gate. */
export const apertus: Architecture = (readConfig) => {
  const config = readConfig(schema);
  const norm = (name: string) => rmsNormModule(name, config.hidden_size, config.rms_norm_eps);
  return decoderNetwork(
    llamaDecoder(config, {
      block: ({ expand }, at) => ({
        attentionNorm: norm(`${at}.attention_layernorm`),
        headNorms: headNormsOf(config, at),
        mlpNorm: norm(`${at}.feedforward_layernorm`),
        expand: expand.slice(1),
        activation: xielu(`${at}.mlp.act_fn`),
      }),
    }),
  );
};
