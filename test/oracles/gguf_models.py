"""Writes <name>.gguf: a tiny model of test/fixtures/models, as llama.cpp's converter stores it.

Some have settings that GGUF cannot hold. Those are changed, and <name>.safetensors has the results of transformers then.
Usage: gguf_models.py LLAMA_CPP_SOURCE FOLDER [NAME...]
"""
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import torch
from safetensors.torch import save_file
from tiny_models import FOLDER, VARIANTS, loader_of, measure, parse, randomise, write_json

sys.path[:0] = [sys.argv[1], f"{sys.argv[1]}/gguf-py"]
import gguf
from conversion import get_model_class

# name: the fields that change. A name is a fixture's, with anything after a plus.
CHANGES = {
    "llama": dict(rope_parameters=dict(VARIANTS["llama"]["llama3"]["rope_scaling"], rope_theta=10000.0)),
    "llama+linear": dict(rope_parameters=dict(rope_type="linear", factor=4.0, rope_theta=1000.0)),
    "llama+yarn": dict(rope_parameters=dict(VARIANTS["llama"]["tuned yarn"]["rope_parameters"], mscale=None, mscale_all_dim=None)),
    "llama-sharded": {},
    "mistral": dict(sliding_window=None),
    "qwen2": {},
    "qwen3": {},
    "gemma": {},
    "gemma2": dict(query_pre_attn_scalar=32),
    "gemma3": dict(query_pre_attn_scalar=32),
    "gemma3-text": dict(query_pre_attn_scalar=32, sliding_window_pattern=6),
    "phi3": {},
    "cohere": {},
    "cohere2": dict(rotary_pct=1.0),
    "qwen3-moe": dict(mlp_only_layers=[]),
    # With two groups of two, the order of heads is its own inverse.
    "qwen3-5+groups": dict(linear_num_value_heads=6),
    "qwen3-5-moe+groups": dict(linear_num_value_heads=6),
    "gpt-oss": dict(swiglu_limit=7.0),
    "gpt-oss+ollama": dict(swiglu_limit=7.0),
    "gemma3+ollama": dict(query_pre_attn_scalar=32, max_position_embeddings=131072),
    "mistral3+small": dict(model_type="mistral", rope_parameters=dict(rope_theta=1e9), sliding_window=None),
    "olmo3+olmo2": dict(model_type="olmo2", sliding_window=..., layer_types=..., rope_scaling=None),
    **{name: {} for name in "mixtral qwen3-5 qwen3-5-moe gemma4 gemma4-moe mistral3 olmo3 smollm3 granite granite-moe apertus mistral3+ollama qwen3-5-moe+ollama".split()},
}
# These changes need new weights.
RESHAPED = {"qwen3-moe", "qwen3-5+groups", "qwen3-5-moe+groups"}
# With the usual pattern, every one of so few blocks would have a window. llama.cpp reads this key, and Ollama writes it.
LISTS_WINDOWS = {"gemma3", "gemma3+ollama", "cohere2"}
# How Ollama's converter spells keys and tensors, after its convert/*.go and llama/compat: a pattern, and its replacement or None to drop it.
OLLAMA = {
    "gpt-oss+ollama": {
        r"scaling\.(type|yarn_|original)|expert_feed|ggml\.pre": None,
        "gpt-oss": "gptoss", "attn_output": "attn_out", "sinks.weight": "sinks", "post_attention_norm": "ffn_norm",
    },
    "gemma3+ollama": {"scaling|rms_epsilon": None, "freq_base_swa": "local.freq_base", "rope.freq_base": "rope.global.freq_base"},
    "mistral3+ollama": {r"ggml\.pre": None, "yarn_log_multiplier": "mscale_all_dim", "yarn_": "", "attention.temperature_scale": "rope.scaling_beta"},
    "qwen3-5-moe+ollama": {"recurrent_layers": None, "ssm_dt.bias": "ssm_dt"},
}


def respell(writer, changes):
    for table in (writer.kv_data[0], writer.tensors[0]):
        for name in list(table):
            value = table.pop(name)
            for pattern, new in changes.items():
                if name and re.search(pattern, name):
                    name = None if new is None else re.sub(pattern, new, name)
            if name:
                table[name] = value
    writer.add_string("general.architecture", changes.get(writer.arch, writer.arch))
    # Its files hold the tower for images too.
    writer.add_tensor("v.patch_embd.weight", torch.zeros(4).numpy())


def convert(folder, path):
    """The tiny tokenizer is one that the converter cannot know. It splits text as GPT-2's does."""
    config = json.loads((folder / "config.json").read_text())
    write_json(folder / "tokenizer_config.json", dict(tokenizer_class="PreTrainedTokenizerFast", bos_token="<s>", eos_token="</s>", unk_token="<pad>", pad_token="<pad>", add_bos_token=True))
    is_half = config["dtype"] == "float16"
    converter = get_model_class(config["architectures"][0])
    converter.no_mtp = True
    model = converter(folder, gguf.LlamaFileType["MOSTLY_F16" if is_half else "MOSTLY_BF16"], path, eager=True, model_name="tiny")
    inner = getattr(model, "impl", model)
    inner.get_vocab_base_pre = lambda _: "gpt-2"
    inner.set_vocab = inner._set_vocab_gpt2
    if path.stem in LISTS_WINDOWS:
        inner.gguf_writer.add_sliding_window_pattern([True, False])
    if path.stem in OLLAMA:
        writer, write_header = inner.gguf_writer, inner.gguf_writer.write_header_to_file
        writer.write_header_to_file = lambda path: (respell(writer, OLLAMA[path.stem]), write_header(path))
    model.write()


@torch.no_grad()
def write(name, out):
    source = FOLDER / name.split("+")[0]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(source, f"{scratch}/model"))
        published = json.loads((source / "config.json").read_text())
        text = published.get("text_config", published)
        text.update(CHANGES[name])
        for key in [key for key, value in text.items() if value is ...]:
            del text[key]
        load = lambda dtype: loader_of(published).from_pretrained(folder, config=parse(published), dtype=dtype, attn_implementation="eager").eval()
        if name in RESHAPED:
            torch.manual_seed(0)
            fresh = loader_of(published).from_config(parse(published))
            randomise(fresh)
            fresh.to(torch.bfloat16).save_pretrained(folder)
        model = load("auto")
        if CHANGES[name]:
            save_file(measure(load(torch.float32), json.loads((source / "expected/texts.json").read_text())["ids"], False), out / f"{name}.safetensors")
        # The converter knows none of transformers' defaults.
        write_json(folder / "config.json", {**model.config.to_dict(), "architectures": [type(model).__name__], "dtype": str(model.dtype).removeprefix("torch.")})
        convert(folder, out / f"{name}.gguf")


for name in sys.argv[3:] or CHANGES:
    write(name, Path(sys.argv[2]))
