import { LingrankError } from "../../../errors.js";
import { readGgufHeader } from "../../../formats/weights/gguf/header.js";
import { GgufMetadata } from "../../../formats/weights/gguf/metadata.js";
import { entryBytes, GGUF_TYPES, type GgufEntry } from "../../../formats/weights/gguf/tensor.js";
import type { Repository } from "../../../hub/repository.js";
import type { Control } from "../../../options.js";

/** What the headers of a model's parts say together. */
export interface GgufFile {
  metadata: GgufMetadata;
  /** Those of the text model. */
  tensors: Map<string, GgufEntry & { part: string }>;
  /** The few that belong to the configuration, by their names. */
  ropeFactors: Map<string, number[]>;
}

/** Towers for images and sound, and blocks that only draft further tokens. */
const NOT_TEXT = /^(v|a|mm|mtp|model\.vision_tower)\./;
export const ROPE_FACTORS = /^rope_(freqs|factors_short|factors_long)\.weight$/;

/** Downloads no weights. */
export async function readGgufFile(
  repository: Repository,
  parts: readonly string[],
  control: Control,
): Promise<GgufFile> {
  const { name } = repository.source;
  const reader = (part: string) => (start: number, length: number) =>
    repository.readRange(part, { start, length }, control);
  const tensors: GgufFile["tensors"] = new Map();
  let first: GgufMetadata | undefined;
  for (const [index, part] of parts.entries()) {
    const label = parts.length > 1 ? `${part} of ${name}` : name;
    const header = await readGgufHeader({ label, size: repository.files.get(part)!, read: reader(part) });
    const own = new GgufMetadata(name, header.metadata);
    first ??= own;
    const [place, count] = [own.number("split.no") ?? 0, own.number("split.count") || 1];
    if (place !== index || count !== parts.length) {
      const advice = "The parts must keep their names, such as model-00001-of-00002.gguf";
      throw new LingrankError("bad-input", `${label} is part ${place + 1} of ${count} of a model. ${advice}.`);
    }
    for (const [tensor, entry] of header.tensors) if (!NOT_TEXT.test(tensor)) tensors.set(tensor, { ...entry, part });
  }
  const metadata = first!;
  checkKind(metadata);

  const ropeFactors = new Map<string, number[]>();
  for (const [tensor, entry] of tensors) {
    const type = GGUF_TYPES.get(entry.type);
    if (!type || !ROPE_FACTORS.test(tensor)) continue;
    const bytes = await reader(entry.part)(entry.offset, entryBytes(entry));
    ropeFactors.set(tensor, [...type.read(Uint8Array.from(bytes).buffer)]);
  }
  return { metadata, tensors, ropeFactors };
}

function checkKind(metadata: GgufMetadata): void {
  const kind = metadata.text("general.type") ?? "model";
  if (kind === "adapter") {
    const advice = "Merge it into its base model with llama.cpp's llama-export-lora, or name the PEFT adapter";
    throw metadata.refusal("it is an adapter", advice);
  }
  if (kind !== "model")
    throw metadata.refusal(`it is not a model, but of the type "${kind}"`, "Name the model's own file");
  if (metadata.keys.some((key) => key.startsWith("prism.hadamard."))) throw metadata.refusal("its weights are rotated");
}
