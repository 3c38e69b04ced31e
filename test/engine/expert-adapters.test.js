import { test } from "node:test";
import { openModel } from "../../dist/engine/model/model.js";
import { assertClose } from "../support/close.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { packSafetensors } from "../support/safetensors.js";
import { scratch } from "../support/scratch.js";

const NAME = "layers.1.mlp.experts.2.up_proj.weight";
const SHAPE = [16, 64];

const filled = (value, ...shape) => ({
  dtype: "F32",
  shape,
  bytes: Buffer.from(new Float32Array(shape[0] * shape[1]).fill(value).buffer),
});

/** Adds 4 / 2 × (2 × 0.5 × 0.25) to each weight of `module`. */
function adapterOf(base, module) {
  const config = { peft_type: "LORA", base_model_name_or_path: fixture(`models/${base}`), lora_alpha: 4 };
  return scratch({
    "adapter_config.json": JSON.stringify(config),
    "adapter_model.safetensors": packSafetensors({
      [`base_model.model.${module}.lora_A.weight`]: filled(0.5, 2, SHAPE[1]),
      [`base_model.model.${module}.lora_B.weight`]: filled(0.25, SHAPE[0], 2),
    }),
  });
}

const read = async (folder) => (await (await openModel(folder)).checkpoint.open([NAME], {})).read(NAME, SHAPE);

test("an adapter reaches an expert under its family's own name, also from a compiled model", async () => {
  const expected = (await read(fixture("models/mixtral"))).map((weight) => weight + 0.5);
  assertClose(
    await read(adapterOf("mixtral", "_orig_mod.model.layers.1.block_sparse_moe.experts.2.w3")),
    expected,
    1e-6,
  );
});

test("an adapter of a whole stack of experts is refused", () =>
  refuses(read(adapterOf("qwen3-5-moe", "model.layers.1.mlp.experts")), /adapts several experts at once/));
