"""Writes test/fixtures/quantised/blocks: one matrix of a random model as each library in quantisers.py stores it.

A file holds that module's arrays, and `expected`: the library's own reading of them. settings.json has what the library
wrote into the model's configuration files.

Usage: quantised_blocks.py [NAME...]
"""
import json
import sys
import tempfile
from pathlib import Path

import torch
import transformers
from quantisers import MAKERS, read_config, stored
from safetensors.torch import save_file
from tiny_models import FOLDER as MODELS
from tiny_models import SHAPE

FOLDER = MODELS.parent / "quantised" / "blocks"


def save_original(folder, outputs):
    torch.manual_seed(0)
    shape = dict(SHAPE, num_hidden_layers=1, intermediate_size=32, num_key_value_heads=outputs // 16)
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**shape))
    for weight in model.parameters():
        # Blocks then differ in scale. One row has no negative value, so that its zero points are 0.
        weight.data *= torch.randn_like(weight).exp()
        weight.data[3].abs_()
    model.bfloat16().save_pretrained(folder)
    save_tokenizer(folder)


def save_tokenizer(folder):
    """Some converters want one."""
    transformers.PreTrainedTokenizerFast(tokenizer_file=str(MODELS / "llama" / "tokenizer.json"), pad_token="<pad>", eos_token="</s>").save_pretrained(folder)


def write(name, work):
    # These two pack 32 outputs at a time.
    save_original(work / "original", 32 if name.startswith(("gptq", "awq")) else 16)
    values = MAKERS[name](work / "original", work / "out")
    module = "model.layers.0.self_attn.k_proj"
    arrays = {key: array for key, array in stored(work / "out").items() if key.startswith(f"{module}.")}
    save_file({**arrays, "expected": values[f"{module}.weight"].contiguous()}, FOLDER / f"{name}.safetensors")

    config = read_config(work / "out" / "config.json")
    files = {path.name: read_config(path) for path in (work / "out").glob("*quant*.json")}
    files["config.json"] = {key: value for key, value in config.items() if key == "model_type" or "quantization" in key}
    path = FOLDER.parent / "settings.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    known[name] = files
    path.write_text("{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(known[key])}" for key in sorted(known)) + "\n}\n")


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or [name for name in MAKERS if name != "compressed-reordered"]:
        with tempfile.TemporaryDirectory() as work:
            write(name, Path(work))
