"""Writes test/fixtures/models/<name>: a tiny model with random weights, and its pooled states from transformers.

Usage: tiny_models.py [NAME...]
"""
import json
import sys
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

FOLDER = Path(__file__).parent.parent / "fixtures" / "models"
TEXTS = [
    "The ferry leaves at seven, and the last one comes back before the harbour lights go out for the night.",
    "Die Fähre legt um sieben ab.",
    "Паром отходит в семь.",
    "渡轮七点出发。",
    "a <pad> b",
    "7",
]
SHAPE = dict(
    vocab_size=320, hidden_size=64, intermediate_size=96, num_hidden_layers=2, num_attention_heads=4,
    max_position_embeddings=512, bos_token_id=0, pad_token_id=1, eos_token_id=2,
)

# name: (model_type, fields beyond SHAPE, how the weights are stored)
MODELS = {
    "llama": ("llama", dict(num_hidden_layers=3, num_key_value_heads=2, tie_word_embeddings=True), dict(dtype=torch.bfloat16)),
    "llama-sharded": (
        "llama",
        dict(num_attention_heads=2, head_dim=48, attention_bias=True, mlp_bias=True),
        dict(dtype=torch.float16, max_shard_size="90KB"),
    ),
    "bert": ("bert", {}, dict(dtype=torch.float32)),
    "xlm-roberta": ("xlm-roberta", dict(type_vocab_size=1, layer_norm_eps=1e-5), dict(dtype=torch.float16)),
    "xlm-roberta-xl": ("xlm-roberta-xl", dict(type_vocab_size=1), dict(dtype=torch.float16)),
}
ENCODERS = {"bert", "xlm-roberta", "xlm-roberta-xl"}


def make_tokenizer(encoder):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=320, special_tokens=["<s>", "<pad>", "</s>"], initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(TEXTS, trainer)
    template = "<s> $A </s>" if encoder else "<s> $A"
    tokenizer.post_processor = processors.TemplateProcessing(single=template, special_tokens=[("<s>", 0), ("</s>", 2)])
    return tokenizer


def randomise(model):
    """Gains and biases are random too, so that leaving one out changes the result."""
    for name, parameter in model.named_parameters():
        if parameter.dim() > 1:
            parameter.normal_(0, 0.12)
        else:
            parameter.add_(torch.randn_like(parameter) * (0.1 if name.endswith("bias") else 0.3))


def pooled_states(model, ids, encoder):
    """[block][view][width]: each block's output, before any final norm."""
    depth = model.config.get_text_config().num_hidden_layers
    blocks = next(m for m in model.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == depth)
    states = []
    keep = lambda _module, _inputs, output: states.append((output[0] if isinstance(output, tuple) else output)[0])
    hooks = [block.register_forward_hook(keep) for block in blocks]
    model(input_ids=torch.tensor([ids]))
    for hook in hooks:
        hook.remove()
    weights = torch.arange(1, len(ids) + 1).float()
    views = lambda s: [s.mean(0) if encoder else s[-1], (s / s.norm(dim=-1, keepdim=True)).mean(0), weights @ s / weights.sum()]
    return torch.stack([torch.stack(views(state)) for state in states])


@torch.no_grad()
def write(name):
    model_type, fields, storage = MODELS[name]
    encoder = model_type in ENCODERS
    torch.manual_seed(0)
    loader = transformers.AutoModel if encoder else transformers.AutoModelForCausalLM
    model = loader.from_config(transformers.AutoConfig.for_model(model_type, **{**SHAPE, **fields}))
    randomise(model)
    folder = FOLDER / name
    model.to(storage["dtype"]).save_pretrained(folder, max_shard_size=storage.get("max_shard_size", "1GB"))
    (folder / "generation_config.json").unlink(missing_ok=True)
    tokenizer = make_tokenizer(encoder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    model = loader.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager").eval()
    ids = [tokenizer.encode(text).ids for text in TEXTS]
    (folder / "expected").mkdir(exist_ok=True)
    (folder / "expected" / "texts.json").write_text(json.dumps({"texts": TEXTS, "ids": ids}, ensure_ascii=False), "utf-8")
    states = torch.stack([pooled_states(model, sequence, encoder) for sequence in ids])
    save_file({"states": states}, folder / "expected" / "states.safetensors")


if __name__ == "__main__":
    for name in sys.argv[1:] or MODELS:
        write(name)
