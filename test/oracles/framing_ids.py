#!/usr/bin/env python3
"""Writes test/fixtures/framing.json: how transformers 4 (requirements-comet.txt) frames a text, given
tokenizer_config.json's flags and a tokenizer.json whose template may disagree."""
import json
import tempfile
from pathlib import Path

from tokenizers import Tokenizer, processors
from transformers import AutoTokenizer

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
TEXT = "Öl und Wasser, 水"
NAMES = {"bos_token": "<s>", "eos_token": "</s>"}
LLAMA = {"tokenizer_class": "LlamaTokenizerFast", **NAMES}
CASES = {
    "a start token that the template lacks": ("$A", {**LLAMA, "add_bos_token": True}),
    "no second start token": ("<s> $A", {**LLAMA, "add_bos_token": True, "add_eos_token": False}),
    "no start token": ("<s> $A", {**LLAMA, "add_bos_token": False}),
    "an end token": ("<s> $A", {**LLAMA, "add_bos_token": True, "add_eos_token": True}),
    "neither of Cohere's end tokens": (
        "<s> $A <pad> </s>",
        {"tokenizer_class": "CohereTokenizer", **NAMES, "add_bos_token": True, "add_eos_token": False},
    ),
    "a token named as an object": (
        "$A",
        {**LLAMA, "add_bos_token": True, "bos_token": {"__type": "AddedToken", "content": "<pad>"}},
    ),
    "the class's own start token": ("$A", {"tokenizer_class": "LlamaTokenizerFast", "add_bos_token": True}),
    "the template, where the class ignores the flags": (
        "<s> $A",
        {"tokenizer_class": "PreTrainedTokenizerFast", **NAMES, "add_bos_token": False, "add_eos_token": True},
    ),
}


def case(template, settings):
    native = Tokenizer.from_file(str(FIXTURES / "models/llama/tokenizer.json"))
    tokens = [(token, native.token_to_id(token)) for token in template.split() if token != "$A"]
    native.post_processor = processors.TemplateProcessing(single=template, special_tokens=tokens)
    with tempfile.TemporaryDirectory() as folder:
        native.save(f"{folder}/tokenizer.json")
        Path(folder, "tokenizer_config.json").write_text(json.dumps(settings))
        encoded = AutoTokenizer.from_pretrained(folder)(TEXT, return_offsets_mapping=True)
    after_first = TEXT[encoded["offset_mapping"][0][1] :]
    return {"template": template, "settings": settings, "ids": encoded["input_ids"], "bytes": len(after_first.encode())}


cases = {name: case(*given) for name, given in CASES.items()}
(FIXTURES / "framing.json").write_text(json.dumps({"text": TEXT, "cases": cases}, ensure_ascii=False) + "\n", "utf-8")
