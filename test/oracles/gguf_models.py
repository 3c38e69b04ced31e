"""Writes <name>.gguf: a tiny model of test/fixtures/models, as llama.cpp's converter stores it.

Some have settings that GGUF cannot hold. Those are changed, and <name>.safetensors has the results of transformers then.
Usage: gguf_models.py LLAMA_CPP_SOURCE FOLDER [NAME...]
"""
import json
import shutil
import sys
import tempfile
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file
from tiny_models import FOLDER, VARIANTS, measure, parse, write_json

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
}
# With the usual pattern, every one of so few blocks would have a window. llama.cpp reads this key, and Ollama writes it.
LISTS_WINDOWS = {"gemma3", "cohere2"}


def convert(folder, path):
    """The tiny tokenizer is one that the converter cannot know. It splits text as GPT-2's does."""
    config = json.loads((folder / "config.json").read_text())
    write_json(folder / "tokenizer_config.json", dict(tokenizer_class="PreTrainedTokenizerFast", bos_token="<s>", eos_token="</s>", unk_token="<pad>", pad_token="<pad>", add_bos_token=True))
    is_half = config["dtype"] == "float16"
    model = get_model_class(config["architectures"][0])(folder, gguf.LlamaFileType["MOSTLY_F16" if is_half else "MOSTLY_BF16"], path, eager=True, model_name="tiny")
    inner = getattr(model, "impl", model)
    inner.get_vocab_base_pre = lambda _: "gpt-2"
    inner.set_vocab = inner._set_vocab_gpt2
    if path.stem in LISTS_WINDOWS:
        inner.gguf_writer.add_sliding_window_pattern([True, False])
    model.write()


@torch.no_grad()
def write(name, out):
    source = FOLDER / name.split("+")[0]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(source, f"{scratch}/model"))
        published = json.loads((source / "config.json").read_text())
        published.get("text_config", published).update(CHANGES[name])
        config = parse(published)
        model = transformers.AutoModelForCausalLM.from_pretrained(source, config=config, dtype=torch.float32, attn_implementation="eager").eval()
        if CHANGES[name]:
            save_file(measure(model, json.loads((source / "expected/texts.json").read_text())["ids"], False), out / f"{name}.safetensors")
        # The converter knows none of transformers' defaults.
        stored = transformers.AutoModelForCausalLM.from_pretrained(source, config=config, dtype="auto")
        write_json(folder / "config.json", {**stored.config.to_dict(), "architectures": [type(model).__name__], "dtype": str(stored.dtype).removeprefix("torch.")})
        convert(folder, out / f"{name}.gguf")


for name in sys.argv[3:] or CHANGES:
    write(name, Path(sys.argv[2]))
