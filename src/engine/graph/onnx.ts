import { create, toBinary } from "@bufbuild/protobuf";
import { AttributeProto_AttributeType as Kind, ModelProtoSchema, TensorProto_DataLocation } from "onnx-buf";
import {
  type Graph,
  type Node,
  type NodeAttributes,
  ONNX_TYPES,
  type TensorLayout,
  tensorBytes,
  type Value,
} from "./graph.js";

/** An input or output of a model. */
export interface Port extends Value {
  rank: number;
}

/** A weight that lies in a file beside the model. */
export interface ExternalWeight extends Value, TensorLayout {
  file: string;
  offset: number;
}

export function encodeModel(graph: Graph, inputs: Port[], outputs: Port[], weights: ExternalWeight[]): Uint8Array {
  const model = create(ModelProtoSchema, {
    irVersion: 11n,
    producerName: "lingrank",
    opsetImport: [
      { domain: "", version: 23n },
      { domain: "com.microsoft", version: 1n },
    ],
    graph: {
      name: "lingrank",
      node: graph.nodes.map(encodeNode),
      input: inputs.map(encodePort),
      output: outputs.map(encodePort),
      initializer: [
        ...graph.constants.map((constant) => ({
          ...describe(constant),
          rawData: new Uint8Array(constant.data.buffer as ArrayBuffer),
        })),
        ...weights.map((weight) => ({
          ...describe(weight),
          dataLocation: TensorProto_DataLocation.EXTERNAL,
          externalData: [
            { key: "location", value: weight.file },
            { key: "offset", value: String(weight.offset) },
            { key: "length", value: String(tensorBytes(weight)) },
          ],
        })),
      ],
    },
  });
  return toBinary(ModelProtoSchema, model);
}

function describe({ name, type, dims }: Value & TensorLayout) {
  return { name, dataType: ONNX_TYPES[type], dims: dims.map(BigInt) };
}

function encodePort({ name, type, rank }: Port) {
  const value = { elemType: ONNX_TYPES[type], shape: { dim: Array.from({ length: rank }, () => ({})) } };
  return { name, type: { value: { case: "tensorType" as const, value } } };
}

function encodeNode({ op, inputs, outputs, attributes }: Node) {
  return {
    name: `${op}:${outputs[0]!.name}`,
    opType: op.replace(/^ms\./, ""),
    domain: op.startsWith("ms.") ? "com.microsoft" : "",
    input: inputs,
    output: outputs.map(({ name }) => name),
    attribute: Object.entries(attributes).flatMap(([name, value]) =>
      value === undefined ? [] : [{ name, ...encodeAttribute(value) }],
    ),
  };
}

function encodeAttribute(value: NonNullable<NodeAttributes[string]>) {
  if (typeof value === "number") return { type: Kind.INT, i: BigInt(value) };
  if (typeof value === "string") return { type: Kind.STRING, s: new TextEncoder().encode(value) };
  if (Array.isArray(value)) return { type: Kind.INTS, ints: value.map(BigInt) };
  return { type: Kind.FLOAT, f: value.float };
}
