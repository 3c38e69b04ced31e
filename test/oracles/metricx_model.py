#!/usr/bin/env python3
"""Makes a stand-in for MetricX-24 with transformers' MT5. Score it with bench/peers/quality_scores.py.

  tiny   random weights, as two gzipped .bin shards: test/fixtures/quality/metricx
  NAME   the real weights of a T5 with gated GELU, such as google/flan-t5-base
Both get mT5's 250,112 rows, and a score row that puts the scores inside 0 to 25.
"""
import argparse
import gzip
import io
import json
import shutil
from pathlib import Path

import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
ROWS, SCORE_TOKEN = 250112, 250089


def with_all_rows(weights, score_row):
    table, head = torch.zeros(2, ROWS, len(score_row)).unbind()
    table[: len(weights["shared.weight"])] = weights["shared.weight"]
    head[SCORE_TOKEN] = score_row
    kept = {name: weight for name, weight in weights.items() if "embed_tokens" not in name}
    return kept | {"shared.weight": table.clone(), "lm_head.weight": head.clone()}


def write_config(folder, config):
    settings = config | {"model_type": "mt5", "vocab_size": ROWS, "tie_word_embeddings": False}
    (folder / "config.json").write_text(json.dumps(settings))


def write_tiny(folder):
    shape = {"d_model": 32, "d_kv": 16, "num_heads": 4, "d_ff": 64, "num_layers": 3, "num_decoder_layers": 2}
    config = transformers.MT5Config(vocab_size=700, **shape)
    weights = transformers.MT5ForConditionalGeneration(config).state_dict()
    for name, weight in weights.items():
        if "layer_norm" in name:
            weight.normal_(1, 0.2)
        if "relative_attention_bias" in name:
            weight.normal_(0, 2)
    # The start token's own embedding dominates the last state, so leaning on it keeps the scores positive.
    weights = with_all_rows(weights, torch.randn(32) * 0.3 + weights["shared.weight"][0] * 0.4)
    weight_map = {name: f"pytorch_model-{1 + name.startswith('decoder')}.bin" for name in weights}
    for shard in set(weight_map.values()):
        saved = io.BytesIO()
        torch.save({name: weight for name, weight in weights.items() if weight_map[name] == shard}, saved)
        (folder / f"{shard}.gz").write_bytes(gzip.compress(saved.getvalue(), mtime=0))
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps({"metadata": {}, "weight_map": weight_map}))
    shutil.copyfile(FIXTURES / "sentencepiece/mt5.model", folder / "spiece.model")
    write_config(folder, shape | {"feed_forward_proj": "gated-gelu"})


def write_real(folder, name):
    weights = load_file(hf_hub_download(name, "model.safetensors"))
    # T5's own <extra_id_10>. Its logit is far below 0, where clamping would hide every error.
    weights = with_all_rows(weights, weights["lm_head.weight"][32089] * -0.25)
    save_file(weights, folder / "model.safetensors")
    shutil.copyfile(hf_hub_download(name, "spiece.model"), folder / "spiece.model")
    write_config(folder, json.loads(Path(hf_hub_download(name, "config.json")).read_text()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("base")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    if args.base == "tiny":
        write_tiny(args.folder)
    else:
        write_real(args.folder, args.base)


if __name__ == "__main__":
    main()
