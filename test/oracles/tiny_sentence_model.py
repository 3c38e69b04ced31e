"""Writes test/fixtures/sentence: modules for the tiny BERT, and the cosines that sentence-transformers gives with them."""
import json
import shutil
import tempfile
from pathlib import Path

import torch
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer

FIXTURES = Path(__file__).parent.parent / "fixtures"
SOURCE = "The ferry leaves at seven."
TRANSLATIONS = ["Die Fähre legt um sieben ab.", "  DIE FÄHRE LEGT AB \n", "渡轮七点出发。", "Паром отходит в семь. " * 9, "", SOURCE]
TOKENIZER = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "<pad>", "model_max_length": 512}


def modules(*names):
    path = lambda index, name: f"{index}_{name}" if index else ""
    return [dict(idx=i, name=str(i), path=path(i, name), type=f"sentence_transformers.models.{name}") for i, name in enumerate(names)]


VARIANTS = {
    "like-labse": {
        "modules.json": modules("Transformer", "Pooling", "Dense", "Normalize"),
        "sentence_bert_config.json": {"max_seq_length": 40, "do_lower_case": False},
        "1_Pooling/config.json": {"word_embedding_dimension": 64, "pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
        "2_Dense/config.json": {"in_features": 64, "out_features": 24, "bias": True, "activation_function": "torch.nn.modules.activation.Tanh"},
    },
    "mean-lower-case": {
        "modules.json": modules("Transformer", "Pooling"),
        "sentence_bert_config.json": {"max_seq_length": 40, "do_lower_case": True},
        "1_Pooling/config.json": {"word_embedding_dimension": 64, "pooling_mode_mean_tokens": True},
    },
}

torch.manual_seed(0)
for name, files in VARIANTS.items():
    folder = FIXTURES / "sentence" / name
    for path, contents in {**files, "tokenizer_config.json": TOKENIZER}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(json.dumps(contents))
    if (folder / "2_Dense").exists():
        save_file({"linear.weight": torch.randn(24, 64) * 0.15, "linear.bias": torch.randn(24) * 0.1}, folder / "2_Dense/model.safetensors")
    with tempfile.TemporaryDirectory() as whole:
        for part in (FIXTURES / "models" / "bert", folder):
            shutil.copytree(part, whole, dirs_exist_ok=True)
        texts = [text.strip() for text in [SOURCE, *TRANSLATIONS]]
        source, *translations = SentenceTransformer(whole).encode(texts, normalize_embeddings=True)
    pairs = [dict(source=SOURCE, translation=text, cosine=float(source @ vector)) for text, vector in zip(TRANSLATIONS, translations)]
    (folder / "expected.json").write_text(json.dumps(pairs, ensure_ascii=False), "utf-8")
