#!/usr/bin/env python3
"""Makes a COMET or COMET-Kiwi checkpoint with the real unbabel-comet package, and scores test/fixtures/quality/pairs.jsonl.

Run it in an environment of its own (requirements-comet.txt). FOLDER gets the checkpoint, expected.json and
sparsemax.json, the scores where hparams.yaml says plain sparsemax.
  tiny, tiny-xl   random encoders, post-norm and pre-norm: test/fixtures/quality/kiwi and kiwi-xl
  tiny-ref        a regression model with the settings of wmt22-comet-da: test/fixtures/quality/comet
  tiny-ref-norm   the same with the defaults of its class: test/fixtures/quality/comet-norm
  NAME            a real XLM-R encoder from the hub, under a random head
"""
import argparse
import json
import os
import shutil
from pathlib import Path

import pytorch_lightning
import torch
import transformers
import yaml
from comet import load_from_checkpoint
from comet.models import RegressionMetric, UnifiedMetric

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
TINY = {
    "tiny": (transformers.XLMRobertaConfig, {"encoder_model": "XLM-RoBERTa", "layer_norm": False}),
    "tiny-xl": (transformers.XLMRobertaXLConfig, {"encoder_model": "XLM-RoBERTa-XL", "layer_norm": True}),
    "tiny-ref": (transformers.XLMRobertaConfig, {"layer_norm": False, "layer_transformation": "sparsemax"}),
    "tiny-ref-norm": (transformers.XLMRobertaConfig, {}),
}
COMMON = {"input_segments": ["mt", "src"], "layer_transformation": "sparsemax"}


def tiny_model(base):
    config_class, settings = TINY[base]
    shutil.copyfile(FIXTURES / "sentencepiece/xlm-r.model", "sentencepiece.bpe.model")
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
    sizes = {"vocab_size": 602, "max_position_embeddings": 514, "type_vocab_size": 1, "layer_norm_eps": 1e-5}
    config_class(**shape, **sizes).save_pretrained(".")
    model_class, own = (RegressionMetric, {}) if "-ref" in base else (UnifiedMetric, COMMON)
    model = model_class(pretrained_model=".", load_pretrained_weights=False, hidden_sizes=[48, 24], **settings, **own)
    # Fresh gains are 1 and fresh biases 0, which would hide their misuse.
    for name, weight in model.named_parameters():
        gain = "norm.weight" in name.lower()
        weight.data.normal_(float(gain), 0.2 if weight.dim() == 1 else weight.shape[1] ** -0.5)
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("base")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    (args.folder / "checkpoints").mkdir(parents=True, exist_ok=True)
    os.chdir(args.folder)

    torch.manual_seed(0)
    model = tiny_model(args.base) if args.base in TINY else UnifiedMetric(pretrained_model=args.base, **COMMON)
    for scalar in model.layerwise_attention.scalar_parameters:
        scalar.data.normal_()
    model.layerwise_attention.gamma.data.fill_(1.3)
    trainer = pytorch_lightning.Trainer(logger=False, accelerator="cpu")
    trainer.strategy.connect(model)
    trainer.save_checkpoint("checkpoints/model.ckpt", weights_only=True)
    pairs = map(json.loads, (FIXTURES / "quality/pairs.jsonl").read_text("utf-8").strip().split("\n"))
    samples = [{"src": pair["source"], "mt": pair["translation"], "ref": pair["reference"]} for pair in pairs]
    # The last is as in the published repositories: the checkpoint says sparsemax, and this file makes COMET use softmax.
    files = {"sparsemax": "sparsemax.json", "sparsemax_patch": "expected.json"}
    if isinstance(model, RegressionMetric):
        files = {model.hparams.layer_transformation: "expected.json"}
    for transformation, file in files.items():
        Path("hparams.yaml").write_text(yaml.dump({**model.hparams, "layer_transformation": transformation}))
        loaded = load_from_checkpoint(Path("checkpoints/model.ckpt").resolve(), strict=True)
        scores = loaded.predict(samples, batch_size=2, gpus=0, num_workers=0, progress_bar=False).scores
        Path(file).write_text(json.dumps(scores))


if __name__ == "__main__":
    main()
