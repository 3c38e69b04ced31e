"""Writes test/fixtures/languages/losses.json: transformers' bits per byte for each tiny decoder."""
import base64
import json
from pathlib import Path

import torch
from language_statistics import losses
from safetensors.torch import save
from tiny_models import loader_of
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

FIXTURES = Path(__file__).parents[1] / "fixtures"
TEXTS = ["The ferry leaves at seven.", "Größe 😀 und Maß", "雪是白的", "a"]


def expected(model, tokenizer):
    bits, size = losses(model.eval(), tokenizer, TEXTS)
    return {"bits": bits.tolist(), "bytes": size.tolist()}


models = {}
for folder in sorted((FIXTURES / "models").iterdir()):
    config = json.loads((folder / "config.json").read_text())
    # transformers has no first Qwen, and the others are encoders.
    if config["model_type"] not in ("qwen", "bert", "roberta", "xlm-roberta", "xlm-roberta-xl"):
        model = loader_of(config).from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")
        models[folder.name] = expected(model, AutoTokenizer.from_pretrained(FIXTURES / "models/llama"))

# Narrow, but with a vocabulary that lingrank takes in three slices.
torch.manual_seed(1)
config = LlamaConfig(vocab_size=4100, hidden_size=4, intermediate_size=4, num_hidden_layers=1, num_attention_heads=1, head_dim=16, initializer_range=0.7, tie_word_embeddings=True)
model = AutoModelForCausalLM.from_config(config).bfloat16().float().eval()
ids = [[0, 2047, 2048, 4095, 4096, 4099, 5], [3000, 17]]
wide = {
    "config": config.to_dict(),
    "weights": base64.b64encode(save({name: value.detach().bfloat16() for name, value in model.named_parameters()})).decode(),
    "ids": ids,
    "likelihoods": [-model(torch.tensor([row]), labels=torch.tensor([row])).loss.item() * (len(row) - 1) for row in ids],
}
(FIXTURES / "languages/losses.json").write_text(json.dumps({"texts": TEXTS, "models": models, "wide": wide}) + "\n")
