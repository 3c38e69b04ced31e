"""Writes test/fixtures/quantised/models/<name>: a tiny model as a maker in quantisers.py stores it, and its logits.

They are mlx-lm's for MLX. For the others they are transformers', on the library's own reading of the weights.

Usage: tiny_quantised.py [NAME...]
"""
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy
import peft
import quantisers
import torch
from quantised_blocks import FOLDER as BLOCKS
from quantised_blocks import save_tokenizer
from quantisers import MAKERS, stored
from safetensors.torch import save_file
from tiny_models import MODELS, loader_of, parse, randomise, write_json

FOLDER = BLOCKS.parent / "models"
IDS = [[0, 17, 5, 60, 33, 33, 8, 41, 12], [0, 9], [0, 50, 21, 63]]
SMALLER = dict(
    vocab_size=64, hidden_size=32, intermediate_size=32, moe_intermediate_size=32, shared_expert_intermediate_size=32,
    num_attention_heads=2, num_key_value_heads=1, num_hidden_layers=1, max_position_embeddings=512, pad_token_id=1,
)
EXPERTS = dict(mlp_only_layers=[], num_experts=3)
HYBRID = MODELS["qwen3-5-moe"][1] | SMALLER | dict(num_hidden_layers=2, num_experts=3, full_attention_interval=2)
# Routers get 8 bits, as mlx-lm gives them, but its groups of 64 are too long here.
MLX = partial(MAKERS["mlx-4"], quant_predicate=lambda path, _: dict(bits=8, group_size=32) if path.endswith(("gate", "router")) else True)


def gpt_oss_in_mlx(source, out):
    """The experts keep their MXFP4, and the rest becomes affine."""
    quantisers.gpt_oss(source, source)
    MLX(source, out)


# name: (the model in tiny_models.py, fields beyond SMALLER, its maker)
QUANTISED = {
    "gpt-oss-mxfp4": ("gpt-oss", {}, quantisers.gpt_oss),
    "gpt-oss-mlx": ("gpt-oss", dict(num_hidden_layers=2, num_local_experts=3, swiglu_limit=7.0, rope_theta=1e4, rope_parameters=dict(rope_type="default")), gpt_oss_in_mlx),
    "qwen3-moe-gptq": ("qwen3-moe", dict(EXPERTS, num_key_value_heads=2), MAKERS["gptq-4"]),
    "qwen3-5-moe-fp8": ("qwen3-5-moe", dict(layer_types=["full_attention"], num_experts=3), partial(quantisers.fp8, weight_block_size=(16, 16))),
    "qwen3-5-moe-mlx": ("qwen3-5", dict(model_type="qwen3_5_moe", text_config=HYBRID, **dict.fromkeys(SMALLER, ...)), MLX),
    "apertus-mlx": ("apertus", dict(mlp_bias=False, post_norm=False, qk_norm=True, rope_theta=1e4, rope_parameters=dict(rope_type="default")), MLX),
    "llama-nf4": ("llama", {}, MAKERS["bitsandbytes-nf4-double"]),
}
ADAPTED = "llama-nf4"


def mlx_logits(folder):
    import mlx.core as core
    from mlx_lm.utils import load_model

    model = load_model(folder)[0]
    model.set_dtype(core.float32)
    return [numpy.array(model(core.array([ids]))[0, -1]).tolist() for ids in IDS]


def logits(model):
    return [model(input_ids=torch.tensor([ids])).logits[0, -1].tolist() for ids in IDS]


@torch.no_grad()
def write(name, work, folder):
    base, fields, maker = QUANTISED[name]
    model_type, own, storage = MODELS[base]
    config = {key: value for key, value in {"model_type": model_type, **own, **SMALLER, **fields}.items() if value is not ...}
    torch.manual_seed(0)
    model = loader_of(config).from_config(parse(config))
    randomise(model)
    source, out = work / "original", work / "out"
    model.bfloat16().save_pretrained(source, save_original_format=storage.get("save_original_format", True) and base != "qwen3-5")
    save_tokenizer(source)
    # mlx-lm wants every field, and some only as transformers 4 spelled them.
    write_json(source / "config.json", quantisers.read_config(source / "config.json") | config)
    values = maker(source, out)

    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(next(out.glob("*.safetensors")), folder / "model.safetensors")
    write_json(folder / "config.json", quantisers.read_config(out / "config.json"))
    if name.endswith("mlx"):
        return write_json(folder / "expected.json", dict(ids=IDS, logits=mlx_logits(out)))
    save_file({key: tensor.contiguous() for key, tensor in (stored(source) | values).items()}, source / "model.safetensors")
    model = quantisers.load(source, torch.float32, attn_implementation="eager")
    write_json(folder / "expected.json", dict(ids=IDS, logits=logits(model)))
    if name == ADAPTED:
        write_adapter(model, work / "adapter", folder.parent.parent / "adapter")


def write_adapter(model, saved, folder):
    config = dict(r=2, lora_alpha=3, target_modules=["q_proj", "down_proj"])
    model = peft.get_peft_model(model, peft.LoraConfig(**config, init_lora_weights=False)).eval()
    model.save_pretrained(saved)
    folder.mkdir(exist_ok=True)
    shutil.copy(saved / "adapter_model.safetensors", folder)
    write_json(folder / "adapter_config.json", dict(config, peft_type="LORA", base_model_name_or_path=f"quantised/models/{ADAPTED}"))
    write_json(folder / "expected.json", dict(ids=IDS, logits=logits(model)))


if __name__ == "__main__":
    for name in sys.argv[1:] or QUANTISED:
        with tempfile.TemporaryDirectory() as work:
            write(name, Path(work), FOLDER / name)
