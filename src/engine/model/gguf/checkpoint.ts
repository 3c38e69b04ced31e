import { GGUF_TYPES, ggufTensor, otherTypeName, sliceEntry } from "../../../formats/weights/gguf/tensor.js";
import { type Alias, nameOf, type Tensor } from "../../../formats/weights/tensor.js";
import type { Repository } from "../../../hub/repository.js";
import { listed } from "../../../present/format.js";
import { type Checkpoint, takeFrom, tensorsOf } from "../checkpoint.js";
import { blocksIn } from "./config.js";
import type { Translation } from "./families/family.js";
import { type GgufFile, ROPE_FACTORS } from "./file.js";

const NAME = /^(?:layers\.(\d+)\.)?(.+?)(\.weight|\.bias)?$/;
const EXPERT = /(?<=experts)\.(\d+)/;

interface Place {
  name: string;
  /** The file that holds it, unless the header does. */
  part?: string;
  open(path: string): Tensor;
}

/** Gives the tensors that an architecture names. Only the parts that hold them are downloaded. */
export function openGgufCheckpoint(repository: Repository, file: GgufFile, translation: Translation): Checkpoint {
  refuseUnknownTensors(file, translation);
  refuseOtherTypes(file);

  function locate(name: string): Place {
    const [, block, module, suffix = ""] = NAME.exec(name)!;
    const scalar = translation.scalars?.[module!]?.[Number(block)];
    if (scalar !== undefined) return { name, open: () => ({ shape: [1], read: () => Float32Array.of(scalar) }) };
    const storedName = (alias: Alias) => `${block ? `blk.${block}.` : ""}${nameOf(alias)}${suffix}`;
    const aliases = [translation.layout[module!.replace(EXPERT, "")] ?? []].flat();
    const alias = aliases.find((candidate) => file.tensors.has(storedName(candidate)));
    if (!alias) throw file.metadata.refusal(`it has no tensor ${aliases[0] ? storedName(aliases[0]) : `for ${name}`}`);
    const entry = file.tensors.get(storedName(alias))!;
    const expert = EXPERT.exec(module!)?.[1];
    if (expert && Number(expert) >= entry.shape[0]!) throw file.metadata.refusal(`${storedName(alias)} lacks experts`);

    function open(path: string): Tensor {
      const stored = ggufTensor(path, expert ? sliceEntry(entry, Number(expert)) : entry);
      return takeFrom(stored, alias!);
    }
    return { name, part: entry.part, open };
  }
  const holders = (places: Place[]) => [...new Set(places.flatMap(({ part }) => part ?? []))];

  return {
    missingBytes: async (names) => repository.missingBytes(holders(names.map(locate))),
    async open(names, control) {
      const places = names.map(locate);
      const parts = holders(places);
      const paths = await repository.fetchAll(parts, control);
      const tensors = places.map(({ name, part, open }) => [name, open(paths[parts.indexOf(part!)]!)] as const);
      return tensorsOf(repository.source.name, new Map(tensors));
    },
  };
}

/** A tensor that the family does not have would change llama.cpp's results, and be left out of these. */
function refuseUnknownTensors(file: GgufFile, { layout, biased }: Translation): void {
  const known = new Set(Object.values(layout).flat().map(nameOf));
  const blocks = blocksIn(file);
  const unknown = [...file.tensors.keys()].filter((name) => {
    const [, block, own] = /^(?:blk\.(\d+)\.)?(.*)/s.exec(name)!;
    const isRead = known.has(own!.replace(/\.weight$/, "")) || known.has(own!) || biased?.test(own!);
    return !isRead && !ROPE_FACTORS.test(name) && !(Number(block) >= blocks);
  });
  if (unknown.length > 0)
    throw file.metadata.refusal(`it has tensors that lingrank does not know (${listed(unknown, 3)})`);
}

function refuseOtherTypes({ metadata, tensors }: GgufFile): void {
  const others = new Set(
    [...tensors.values()].flatMap(({ type }) => (GGUF_TYPES.has(type) ? [] : otherTypeName(type))),
  );
  if (others.size === 0) return;
  const read = [...GGUF_TYPES.values()].map(({ name }) => name).join(", ");
  throw metadata.refusal(
    `it stores tensors as ${[...others].join(", ")}`,
    `Choose another quantisation, such as Q4_K_M or Q8_0. These types are read: ${read}`,
  );
}
