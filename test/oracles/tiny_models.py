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
SMALL = dict(**GROUPED, intermediate_size=32)
EXPERTS = dict(num_experts=4, num_experts_per_tok=2, moe_intermediate_size=16)
LOCAL_EXPERTS = dict(**GROUPED, num_local_experts=4, num_experts_per_tok=2, intermediate_size=16)
# With random weights, linear attention often reads next to nothing. The epsilon keeps its norm from blowing that up.
HYBRID = dict(
    **SMALL, rms_norm_eps=1e-3, head_dim=32, num_attention_heads=2, layer_types=["linear_attention", "full_attention"], tie_word_embeddings=True,
    linear_key_head_dim=16, linear_value_head_dim=8, linear_num_key_heads=2, linear_num_value_heads=4,
    rope_parameters=dict(rope_type="default", rope_theta=1e7, partial_rotary_factor=0.5, mrope_section=[3, 3, 2], mrope_interleaved=True),
) | dict(num_key_value_heads=1)
QWEN4 = dict(HYBRID, hc_count=2, hc_lowrank=8, indexer_n_heads=1, indexer_kv_heads=1, indexer_head_dim=16, indexer_budget=128, indexer_compress_ratio=4)
NGRAMS = dict(ple_layer_ids=[1], ple_embed_dim=32, heads_per_ngram=2, ngram_vocab_size_base=50, make_ngram_vocab_size_divisible_by=16, split_ngram_parts=3)
QWEN_VISION = dict(depth=1, hidden_size=4, intermediate_size=4, num_heads=1, patch_size=2, out_hidden_size=64, num_position_embeddings=4)
GEMMA4 = dict(**WINDOW, intermediate_size=16, num_attention_heads=2, num_key_value_heads=2, head_dim=16, global_head_dim=32, final_logit_softcapping=3.0)
ALTERNATING = ["sliding_attention", "full_attention"]
YARN = dict(rope_type="yarn", factor=4.0, original_max_position_embeddings=128)
MINISTRAL3 = dict(**SMALL, model_type="ministral3", head_dim=16, rope_parameters=dict(YARN, rope_theta=1e6, mscale=1.0, mscale_all_dim=1.0, llama_4_scaling_beta=0.1))
PIXTRAL = dict(model_type="pixtral", hidden_size=4, intermediate_size=4, num_hidden_layers=1, num_attention_heads=1, head_dim=4, image_size=4, patch_size=2)
GRANITE = dict(embedding_multiplier=3.0, attention_multiplier=0.1, residual_multiplier=0.4, logits_scaling=2.0, tie_word_embeddings=True)
FUSED = dict(BF16, save_original_format=False)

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
    "qwen3-moe": ("qwen3_moe", dict(**SMALL, **EXPERTS, head_dim=16, norm_topk_prob=True, mlp_only_layers=[0]), BF16),
    "mixtral": ("mixtral", LOCAL_EXPERTS, BF16),
    "gpt-oss": ("gpt_oss", dict(LOCAL_EXPERTS, **WINDOW, intermediate_size=32, head_dim=16, swiglu_limit=1.5), BF16),
    "qwen3-5": ("qwen3_5", dict(text_config={**SHAPE, **HYBRID}, vision_config=QWEN_VISION, tie_word_embeddings=True), BF16),
    "qwen3-5-moe": ("qwen3_5_moe_text", dict(**HYBRID, **EXPERTS, shared_expert_intermediate_size=16), FUSED),
    "qwen4": ("qwen4_text", dict(QWEN4, layer_types=HYBRID["layer_types"][::-1]), BF16),
    "qwen4-moe": ("qwen4_moe_text", dict(**QWEN4, **EXPERTS, **NGRAMS, shared_expert_intermediate_size=16, output_gate_type="sigmoid", eos_token_id=1), BF16),
    "gemma4": (
        "gemma4",
        dict(text_config={**SHAPE, **GEMMA4, **dict(num_hidden_layers=4, layer_types=2 * ALTERNATING, num_kv_shared_layers=2, use_double_wide_mlp=True, hidden_size_per_layer_input=8, vocab_size_per_layer_input=320)}),
        BF16,
    ),
    "gemma4-moe": (
        "gemma4_text",
        dict(**GEMMA4, layer_types=ALTERNATING, hidden_size_per_layer_input=0, attention_k_eq_v=True, num_global_key_value_heads=1, enable_moe_block=True, num_experts=4, top_k_experts=2, moe_intermediate_size=16),
        BF16,
    ),
    "mistral3": ("mistral3", dict(text_config={**SHAPE, **MINISTRAL3}, vision_config=PIXTRAL, tie_word_embeddings=False), BF16),
    "olmo3": ("olmo3", dict(**SMALL, **WINDOW, layer_types=ALTERNATING, rope_theta=500000, rope_scaling=dict(YARN, attention_factor=1.2)), BF16),
    "smollm3": ("smollm3", dict(**GROUPED, no_rope_layer_interval=2), BF16),
    "granite": ("granite", dict(**SMALL, **GRANITE), BF16),
    "granite-moe": ("granitemoe", dict(**LOCAL_EXPERTS, **GRANITE), BF16),
    "apertus": ("apertus", SMALL, BF16),
    "bloom": ("bloom", dict(n_embed=48, n_layer=2, num_attention_heads=6), dict(dtype=torch.float16)),
    "gpt2": ("gpt2", dict(n_embd=64, n_layer=2, n_head=4, n_inner=96, n_positions=128), dict(dtype=torch.float16)),
    "bert": ("bert", {}, dict(dtype=torch.float32)),
    "xlm-roberta": ("xlm-roberta", dict(type_vocab_size=1, layer_norm_eps=1e-5), dict(dtype=torch.float16)),
    "xlm-roberta-xl": ("xlm-roberta-xl", dict(type_vocab_size=1), dict(dtype=torch.float16)),
}
ENCODERS = {"bert", "xlm-roberta", "xlm-roberta-xl"}
OWN_SHAPES = {"bloom": dict(vocab_size=320), "gpt2": dict(vocab_size=320, bos_token_id=0, eos_token_id=2), "gemma3": {}, "gemma4": {}, "mistral3": {}, "qwen3_5": {}}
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
    "qwen3-moe": {"weights of all experts": dict(norm_topk_prob=...), "sparse step": dict(mlp_only_layers=..., decoder_sparse_step=2, use_sliding_window=True, **WINDOW)},
    "qwen4-moe": {"experimental": dict(model_type="qwen4_exp_text", norm_topk_prob=False)},
    "gemma4-moe": {"unified": dict(model_type="gemma4_unified_text", enable_moe_block=..., hidden_size_per_layer_input=...)},
    "mistral3": {"Mistral Small": dict(text_config={**SHAPE, **SMALL, "model_type": "mistral", "head_dim": 16, "rope_theta": 1e9, "sliding_window": None})},
    "olmo3": {"olmo2": dict(model_type="olmo2", sliding_window=..., layer_types=..., rope_scaling=None)},
    "smollm3": {"listed, with a window": dict(no_rope_layers=[0, 1], use_sliding_window=True, **WINDOW)},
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
        # Gemma 4 does not scale its attention scores. Its trained gains do, and they damp each sublayer's output.
        if ("q_norm" in name or ".post_" in name) and model.config.model_type.startswith("gemma4"):
            parameter.mul_(0.2)
    for name, buffer in model.named_buffers():
        if name.endswith("layer_scalar"):
            buffer.uniform_(0.5, 1.5)


def loader_of(config):
    if config["model_type"] in ENCODERS:
        return transformers.AutoModel
    return transformers.AutoModelForImageTextToText if "text_config" in config else transformers.AutoModelForCausalLM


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
    loader = loader_of(published)
    model = loader.from_config(parse(published))
    randomise(model)
    folder = FOLDER / name
    model.to(storage["dtype"]).save_pretrained(folder, max_shard_size=storage.get("max_shard_size", "1GB"), save_original_format=storage.get("save_original_format", True))
    (folder / "generation_config.json").unlink(missing_ok=True)
    tokenizer = make_tokenizer(encoder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    variants = {variant: {key: value for key, value in {**published, **changes}.items() if value is not ...} for variant, changes in VARIANTS.get(name, {}).items()}
    for chosen in {"num_experts_per_tok", "top_k_experts"} & published.keys():
        variants["every expert"] = {**published, chosen: 4}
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
