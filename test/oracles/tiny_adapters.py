"""Writes test/fixtures/adapters/<name>: a random LoRA adapter for a tiny model, and its results from peft.

Usage: tiny_adapters.py [NAME...]
"""
import json
import sys
import tempfile
from pathlib import Path

import peft
import torch
import transformers
from safetensors.torch import save_file
from tiny_models import ENCODERS, FOLDER, LOGIT_TOKENS, TEXTS, measure, write_json
from tokenizers import Tokenizer

# name: (the base model, fields of LoraConfig, tokens that it adds)
ADAPTERS = {
    "patterns": ("mistral", dict(
        target_modules=["q_proj", "v_proj", "down_proj", "lm_head"], modules_to_save=["input_layernorm"],
        rank_pattern={"v_proj": 6}, alpha_pattern={r"layers\.1\.self_attn\.[qk]_proj": 12, "^down_proj": 99, "v_proj": 2},
    ), []),
    "rslora-biases": ("qwen2", dict(target_modules=["k_proj", "o_proj"], use_rslora=True, bias="all", layers_to_transform=[1]), []),
    "embeddings": ("gemma", dict(target_modules=["embed_tokens", "up_proj"]), []),
    "tied-embeddings": ("gemma", dict(target_modules=["embed_tokens"], ensure_weight_tying=True), []),
    "added-tokens": ("qwen2", dict(target_modules=["q_proj"], modules_to_save=["embed_tokens", "lm_head"]), ["harbour", "Паром"]),
    "dora": ("phi3", dict(target_modules=["qkv_proj", "o_proj", "lm_head"], use_dora=True), []),
    "transposed": ("gpt2", dict(target_modules=["c_attn", "c_proj"], fan_in_fan_out=True), []),
    "transposed-dora": ("gpt2", dict(target_modules=["c_proj"], fan_in_fan_out=True, use_dora=True), []),
    "multimodal": ("gemma3", dict(target_modules=["q_proj"]), []),
    "encoder": ("xlm-roberta", dict(target_modules=["query", "value"]), []),
}
AS_PICKLE = {"transposed"}


@torch.no_grad()
def write(name):
    base, fields, added = ADAPTERS[name]
    encoder = base in ENCODERS
    folder = FOLDER.parent / "adapters" / name
    (folder / "expected").mkdir(parents=True, exist_ok=True)
    tokenizer = Tokenizer.from_file(str(FOLDER / base / "tokenizer.json"))
    tokenizer.add_tokens(added)

    def load_base():
        loader = transformers.AutoModel if encoder else transformers.AutoModelForCausalLM
        model = loader.from_pretrained(FOLDER / base, dtype=torch.float32, attn_implementation="eager")
        if added:
            model.resize_token_embeddings(tokenizer.get_vocab_size(), pad_to_multiple_of=8, mean_resizing=False)
        return model

    torch.manual_seed(0)
    model = peft.get_peft_model(load_base(), peft.LoraConfig(r=3, lora_alpha=5, **fields))
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.add_(0.1 * torch.randn_like(parameter))
    with tempfile.TemporaryDirectory() as saved:
        model.to(torch.bfloat16).save_pretrained(saved, safe_serialization=name not in AS_PICKLE, save_embedding_layers=name == "embeddings")
        for path in Path(saved).glob("adapter_model.*"):
            (folder / path.name).write_bytes(path.read_bytes())
        config = json.loads((Path(saved) / "adapter_config.json").read_text())
    write_json(folder / "adapter_config.json", {**config, "base_model_name_or_path": f"models/{base}"})
    if added:
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    ids = [tokenizer.encode(text).ids for text in TEXTS]
    write_json(folder / "expected" / "texts.json", {"texts": TEXTS, "ids": ids, "logitTokens": LOGIT_TOKENS})
    model = peft.PeftModel.from_pretrained(load_base(), folder).eval()
    save_file(measure(model, ids, encoder), folder / "expected" / "states.safetensors")


if __name__ == "__main__":
    for name in sys.argv[1:] or ADAPTERS:
        write(name)
