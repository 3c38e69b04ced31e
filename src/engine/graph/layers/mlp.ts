import type { Graph, Value } from "../graph.js";
import { type Activation, activate } from "./activation.js";
import { type ExpertProjections, linear, type Projection, unquantisedLinear } from "./linear.js";
import { type Dispatch, route } from "./routing.js";

export interface Mlp<Weights = Projection> {
  /** A name, or what a family makes of the outputs of `expand`. */
  activation: Activation | ((graph: Graph, ...expanded: Value[]) => Value);
  /** The projection that is activated, and the one that multiplies the result in a gated MLP. */
  expand: Weights[];
  contract: Weights;
}

export function runMlp(
  graph: Graph,
  x: Value,
  { activation, expand, contract }: Mlp<Projection | ExpertProjections>,
): Value {
  const expanded = expand.map((source) => linear(graph, x, source));
  if (typeof activation === "function") return linear(graph, activation(graph, ...expanded), contract);
  const [activated, multiplier] = [activate(graph, expanded[0]!, activation), expanded[1]];
  return linear(graph, multiplier ? graph.multiply(activated, multiplier) : activated, contract);
}

export interface Experts {
  router: Projection;
  experts: Mlp[];
  /** How many each token goes to. */
  chosen: number;
  softmaxOver: "chosen" | "all";
}

/**
 * A mixture of experts, in which each multiplies only its own tokens. The router reads `routerInput`, in float32.
 * onnxruntime's fused operators are slower on a CPU, and know only some families' activations.
 */
export function runExperts(graph: Graph, x: Value, mixture: Experts, routerInput = x): Value {
  const { experts, chosen } = mixture;
  const logits = unquantisedLinear(graph, graph.cast(routerInput, "float32"), mixture.router);
  const { ranges, combine } = route(graph, logits, { ...mixture, experts: experts.length });
  const { activation, expand, contract } = experts[0]!;
  graph.sparsity = experts.length / chosen;
  for (const { weight } of [...expand, contract])
    graph.idleWeights += (experts.length - chosen) * weight.rows * weight.columns;
  return combine(
    ranges.map((routing) => {
      const own = experts.slice(routing.first, routing.first + routing.experts);
      const all = (rows: Dispatch["rows"], of: (expert: Mlp) => Projection) => ({ routing, rows, each: own.map(of) });
      return runMlp(graph, x, {
        activation,
        expand: expand.map((_, at) => all("tokens", (expert) => expert.expand[at]!)),
        contract: all("visits", (expert) => expert.contract),
      });
    }),
  );
}
