"""Writes test/fixtures/models/<name>: a tiny model with random weights, and its pooled states from transformers.

A decoder's config.json is spelled as its family publishes it, leaving out what the family leaves out.
expected/variants.json holds other configurations for the same weights, among them the one transformers 5 saves.

Usage: tiny_models.py [NAME...]
"""
import base64
import json
import sys
import unicodedata
from pathlib import Path

import tiktoken
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers.convert_slow_tokenizer import bytes_to_unicode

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

LOGIT_TOKENS = [5, 319, 40, 41, 200, 77, 0, 123]
BF16 = dict(dtype=torch.bfloat16)
GROUPED = dict(num_key_value_heads=2)
# Shorter than most of the texts.
WINDOW = dict(sliding_window=5)
GEMMA = dict(**GROUPED, head_dim=32, intermediate_size=32)
GEMMA3 = dict(**GEMMA, **WINDOW, query_pre_attn_scalar=20, sliding_window_pattern=2, rope_scaling=dict(rope_type="linear", factor=8.0))
VISION = dict(hidden_size=4, intermediate_size=4, num_hidden_layers=1, num_attention_heads=1, image_size=4, patch_size=2, vision_use_head=False)
LONGROPE = dict(short_factor=[1 + i / 4 for i in range(8)], long_factor=[9.0] * 8)

# name: (model_type, fields beyond SHAPE, how the weights are stored)
MODELS = {
    "llama": ("llama", dict(num_hidden_layers=3, num_key_value_heads=2, tie_word_embeddings=True), dict(dtype=torch.bfloat16)),
    "llama-sharded": (
        "llama",
        dict(num_attention_heads=2, head_dim=48, attention_bias=True, mlp_bias=True),
        dict(dtype=torch.float16, max_shard_size="90KB"),
    ),
    "mistral": ("mistral", dict(**GROUPED, **WINDOW, rope_theta=1e6, rms_norm_eps=1e-5), BF16),
    "qwen": ("qwen2", dict(num_key_value_heads=4, intermediate_size=64, rope_theta=500.0), BF16),
    "qwen2": ("qwen2", dict(**GROUPED, **WINDOW, use_sliding_window=False, max_window_layers=1, tie_word_embeddings=True), BF16),
    "qwen3": ("qwen3", dict(**GEMMA, rope_theta=1e6, rope_scaling=None, sliding_window=None), BF16),
    "gemma": ("gemma", dict(GEMMA, num_key_value_heads=1, hidden_act="gelu", hidden_activation=None), BF16),
    "gemma2": ("gemma2", dict(**GEMMA, **WINDOW, query_pre_attn_scalar=20, attn_logit_softcapping=2.0, final_logit_softcapping=1.5), BF16),
    "gemma3": ("gemma3", dict(text_config={**SHAPE, **GEMMA3}, vision_config=VISION, mm_tokens_per_image=4), BF16),
    "gemma3-text": ("gemma3_text", dict(GEMMA3, rope_scaling=None, rope_local_base_freq=100.0, final_logit_softcapping=2.0), BF16),
    "phi3": (
        "phi3",
        dict(**WINDOW, num_attention_heads=2, num_key_value_heads=1, intermediate_size=48, partial_rotary_factor=0.5,
             original_max_position_embeddings=64, rope_scaling=dict(type="longrope", **LONGROPE)),
        BF16,
    ),
    "cohere": ("cohere", dict(**GROUPED, use_qk_norm=False), dict(dtype=torch.float16)),
    "cohere2": ("cohere2", dict(**GROUPED, **WINDOW, sliding_window_pattern=2, logit_scale=0.25, rope_theta=50000), BF16),
    "bloom": ("bloom", dict(n_embed=48, n_layer=2, num_attention_heads=6), dict(dtype=torch.float16)),
    "gpt2": ("gpt2", dict(n_embd=64, n_layer=2, n_head=4, n_inner=96, n_positions=128), dict(dtype=torch.float16)),
    "bert": ("bert", {}, dict(dtype=torch.float32)),
    "xlm-roberta": ("xlm-roberta", dict(type_vocab_size=1, layer_norm_eps=1e-5), dict(dtype=torch.float16)),
    "xlm-roberta-xl": ("xlm-roberta-xl", dict(type_vocab_size=1), dict(dtype=torch.float16)),
}
ENCODERS = {"bert", "xlm-roberta", "xlm-roberta-xl"}
OWN_SHAPES = {"bloom": dict(vocab_size=320), "gpt2": dict(vocab_size=320, bos_token_id=0, eos_token_id=2), "gemma3": {}}
KEEP_SAVED_CONFIG = {"llama", "llama-sharded", *ENCODERS}

# name: {variant: the fields that it changes}
VARIANTS = {
    "llama": {
        "linear": dict(rope_theta=1000.0, rope_scaling=dict(type="linear", factor=4.0)),
        "dynamic": dict(rope_scaling=dict(type="dynamic", factor=2.0)),
        "llama3": dict(rope_scaling=dict(rope_type="llama3", factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0, original_max_position_embeddings=128)),
        "yarn": dict(rope_scaling=dict(type="yarn", factor=4.0, original_max_position_embeddings=256)),
        "tuned yarn": dict(rope_parameters=dict(
            rope_type="yarn", rope_theta=300.0, factor=8.0, original_max_position_embeddings=64, beta_fast=4, beta_slow=2, mscale=2.0, mscale_all_dim=0.5, truncate=False,
        )),
    },
    "mistral": {
        "no window": dict(sliding_window=None),
        "ministral": dict(model_type="ministral", head_dim=16, layer_types=["full_attention", "sliding_attention"]),
    },
    "qwen2": {"window": dict(use_sliding_window=True)},
    "gemma2": {"default caps": dict(attn_logit_softcapping=..., final_logit_softcapping=..., query_pre_attn_scalar=...)},
    "phi3": {"su": dict(rope_scaling=dict(type="su", **LONGROPE)), "plain": dict(rope_scaling=None, partial_rotary_factor=...)},
    "gpt2": {"scaled by depth": dict(scale_attn_weights=False, scale_attn_by_inverse_layer_idx=True)},
}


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


def measure(model, ids, encoder, prefix=""):
    measured = {"states": torch.stack([pooled_states(model, sequence, encoder) for sequence in ids])}
    if not encoder:
        measured["logits"] = torch.stack([model(input_ids=torch.tensor([sequence])).logits[0, -1, LOGIT_TOKENS] for sequence in ids])
    return {prefix + name: values for name, values in measured.items()}


def as_first_qwen(folder, tokenizer):
    """transformers does not have the first Qwen. This respells a Qwen 2, and takes the token ids from tiktoken."""
    config, old = json.loads((folder / "config.json").read_text()), load_file(folder / "model.safetensors")
    new = {"transformer.wte.weight": old["model.embed_tokens.weight"], "transformer.ln_f.weight": old["model.norm.weight"], "lm_head.weight": old["lm_head.weight"]}
    modules = {"ln_1": "input_layernorm", "ln_2": "post_attention_layernorm", "attn.c_proj": "self_attn.o_proj", "mlp.w1": "mlp.up_proj", "mlp.w2": "mlp.gate_proj", "mlp.c_proj": "mlp.down_proj"}
    for i in range(config["num_hidden_layers"]):
        new |= {f"transformer.h.{i}.{mine}.weight": old[f"model.layers.{i}.{theirs}.weight"] for mine, theirs in modules.items()}
        for part in ("weight", "bias"):
            new[f"transformer.h.{i}.attn.c_attn.{part}"] = torch.cat([old[f"model.layers.{i}.self_attn.{x}_proj.{part}"] for x in "qkv"])
    save_file(new, folder / "model.safetensors")
    write_json(folder / "config.json", dict(
        {key: config[key] for key in ("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads")},
        model_type="qwen", intermediate_size=2 * config["intermediate_size"], kv_channels=16, rotary_emb_base=config["rope_theta"], rotary_pct=1.0,
        seq_length=512, layer_norm_epsilon=1e-6, no_bias=True, use_dynamic_ntk=True, use_logn_attn=True, tie_word_embeddings=False,
    ))
    (folder / "tokenizer.json").unlink()
    (folder / "qwen.tiktoken").write_text("".join(f"{base64.b64encode(token).decode()} {rank}\n" for token, rank in tiktoken_ranks(tokenizer).items()))


def tiktoken_ranks(tokenizer):
    byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
    return {bytes(map(byte_of.get, tokenizer.id_to_token(i))): i - 3 for i in range(3, tokenizer.get_vocab_size())}


def tiktoken_ids(tokenizer, text):
    pattern = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ranks = tiktoken_ranks(tokenizer)
    encoding = tiktoken.Encoding("qwen", pat_str=pattern, mergeable_ranks=ranks, special_tokens={"<|endoftext|>": len(ranks)})
    return encoding.encode(unicodedata.normalize("NFC", text), allowed_special="all")


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n", "utf-8")


def parse(config):
    return transformers.AutoConfig.for_model(**json.loads(json.dumps(config)))


@torch.no_grad()
def write(name):
    model_type, fields, storage = MODELS[name]
    encoder = model_type in ENCODERS
    published = {"model_type": model_type, **OWN_SHAPES.get(model_type, SHAPE), **fields}
    torch.manual_seed(0)
    loader = transformers.AutoModel if encoder else transformers.AutoModelForCausalLM
    model = loader.from_config(parse(published))
    randomise(model)
    folder = FOLDER / name
    model.to(storage["dtype"]).save_pretrained(folder, max_shard_size=storage.get("max_shard_size", "1GB"))
    (folder / "generation_config.json").unlink(missing_ok=True)
    tokenizer = make_tokenizer(encoder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    variants = {variant: {key: value for key, value in {**published, **changes}.items() if value is not ...} for variant, changes in VARIANTS.get(name, {}).items()}
    if name not in KEEP_SAVED_CONFIG:
        if name != "qwen":
            variants["as transformers 5 saves it"] = json.loads((folder / "config.json").read_text())
        write_json(folder / "config.json", published)

    texts = TEXTS + ["Fa\u0308hre's 12<|endoftext|>\n\n  x"] if name == "qwen" else TEXTS
    ids = [tiktoken_ids(tokenizer, text) if name == "qwen" else tokenizer.encode(text).ids for text in texts]
    load = lambda **config: loader.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager", **config).eval()
    expected = measure(load(), ids, encoder)
    for variant, config in variants.items():
        expected |= measure(load(config=parse(config)), ids, encoder, f"{variant}/")

    (folder / "expected").mkdir(exist_ok=True)
    write_json(folder / "expected" / "texts.json", {"texts": texts, "ids": ids, **({} if encoder else {"logitTokens": LOGIT_TOKENS})})
    if variants:
        write_json(folder / "expected" / "variants.json", variants)
    save_file(expected, folder / "expected" / "states.safetensors")
    if name == "qwen":
        as_first_qwen(folder, tokenizer)


if __name__ == "__main__":
    for name in sys.argv[1:] or MODELS:
        write(name)
