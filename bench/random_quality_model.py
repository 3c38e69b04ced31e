#!/usr/bin/env python3
"""Writes COMET-Kiwi XL or MetricX-24 XL with random weights, in the published files' layout, for timing.

The tokenizers are those of FacebookAI/xlm-roberta-base (the same as Kiwi's) and google/flan-t5-base (English, unlike
mT5's). --tokenizer names a folder with other ones, for a machine that cannot reach the hub.
"""
import argparse
import json
import shutil
from pathlib import Path

import torch
import transformers
from huggingface_hub import hf_hub_download

SHARD_BYTES = 5 * 10**9
SCORE_TOKEN = 250089


def random_tensor(name, shape, dtype):
    """Scaled so that activations stay near 1 at any depth, and scores inside MetricX's range."""
    if len(shape) == 1:
        return (torch.randn(shape) * 0.05 + name.lower().endswith("norm.weight")).to(dtype)
    deviation = 1 if "embed" in name or "shared" in name else shape[1] ** -0.5
    if name.endswith(".q.weight"):
        deviation /= 8  # T5 leaves the attention's scale to the weights.
    return torch.empty(shape, dtype=dtype).uniform_(-deviation * 3**0.5, deviation * 3**0.5)


def shapes_of(model_class, config, **options):
    with torch.device("meta"):
        return {name: tensor.shape for name, tensor in model_class(config, **options).state_dict().items()}


def write_kiwi(folder, blocks, dtype):
    config = transformers.XLMRobertaXLConfig(num_hidden_layers=blocks or 36, layer_norm_eps=1e-5)
    config.save_pretrained(folder)
    encoder = shapes_of(transformers.XLMRobertaXLModel, config, add_pooling_layer=False)
    shapes = {f"encoder.model.{name}": shape for name, shape in encoder.items()}
    shapes |= {f"layerwise_attention.scalar_parameters.{k}": (1,) for k in range(config.num_hidden_layers + 1)}
    for k, shape in {0: (2560, 2560), 3: (1280, 2560), 6: (1, 1280)}.items():
        shapes |= {f"estimator.ff.{k}.weight": shape, f"estimator.ff.{k}.bias": shape[:1]}
    weights = {
        name: random_tensor(name, shape, dtype if name.startswith("encoder") else torch.float32)
        for name, shape in shapes.items()
    }
    weights["layerwise_attention.gamma"] = torch.ones(1)
    settings = {
        "class_identifier": "unified_metric",
        "pretrained_model": "facebook/xlm-roberta-xl",
        "input_segments": ["mt", "src"],
        "sent_layer": "mix",
        "layer_norm": True,
        "activations": "Tanh",
        "final_activation": None,
    }
    (folder / "checkpoints").mkdir(exist_ok=True)
    torch.save({"state_dict": weights, "hyper_parameters": settings}, folder / "checkpoints/model.ckpt")


def write_metricx(folder, blocks, dtype):
    config = transformers.MT5Config(d_model=2048, d_ff=5120, num_heads=32, num_layers=blocks or 24)
    shapes = shapes_of(transformers.MT5ForConditionalGeneration, config)
    (folder / "config.json").write_text(json.dumps(config.to_diff_dict() | {"tie_word_embeddings": False}))
    shard, weight_map, number = {}, {}, 1
    names = [name for name in shapes if "embed_tokens" not in name]
    for name in names:
        shard[name] = random_tensor(name, shapes[name], dtype)
        if name == "shared.weight":
            start = shard[name][0]
        if name == "lm_head.weight":
            # The decoder's state keeps some of its start token, so this lifts the score clear of the clamp at 0.
            shard[name][SCORE_TOKEN] += start * 0.015
        if name == names[-1] or sum(tensor.nbytes for tensor in shard.values()) > SHARD_BYTES:
            weight_map |= dict.fromkeys(shard, f"pytorch_model-{number:05}.bin")
            torch.save(shard, folder / weight_map[name])
            shard, number = {}, number + 1
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps({"metadata": {}, "weight_map": weight_map}))


METRICS = {
    "comet-kiwi": (write_kiwi, "FacebookAI/xlm-roberta-base"),
    "metricx": (write_metricx, "google/flan-t5-base"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("metric", choices=METRICS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--blocks", type=int, help="fewer than the model's 36, or 24 + 24")
    parser.add_argument("--dtype", choices=["float32", "bfloat16"], default="float32")
    parser.add_argument("--tokenizer", type=Path)
    args = parser.parse_args()

    write, lender = METRICS[args.metric]
    args.folder.mkdir(parents=True, exist_ok=True)
    tokenizer = args.tokenizer / "tokenizer.json" if args.tokenizer else hf_hub_download(lender, "tokenizer.json")
    shutil.copyfile(tokenizer, args.folder / "tokenizer.json")
    torch.manual_seed(0)
    write(args.folder, args.blocks, getattr(torch, args.dtype))


if __name__ == "__main__":
    main()
