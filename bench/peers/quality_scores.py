#!/usr/bin/env python3
"""COMET-Kiwi or MetricX-24 in PyTorch: a speed peer and, for MetricX in float32, an oracle.

FOLDER holds the checkpoint, config.json and the tokenizer. PAIRS is JSON Lines with `source` and `translation`.
--mode original batches as the published programs do: Kiwi 16 at a time by source length, MetricX one at a time.
--mode tuned scores each distinct pair once, in batches sorted by token count, with one row of MetricX's head.
Prints JSON as its last line. `seconds` covers tokenising and scoring, not loading the model.
"""
import argparse
import json
import time
from pathlib import Path

import tokenizers
import torch
import transformers

SCORE_TOKEN = 250089


class Kiwi:
    """What unbabel-comet computes, without Lightning, so that it runs beside any release of transformers."""

    original_batch_size = 16

    def __init__(self, folder, dtype, device, _tuned):
        checkpoint = torch.load(folder / "checkpoints/model.ckpt", mmap=True, weights_only=True)
        weights = checkpoint["state_dict"]
        self.standardises = checkpoint["hyper_parameters"]["layer_norm"]
        self.tokenizer = transformers.XLMRobertaTokenizerFast.from_pretrained(folder)
        config = transformers.AutoConfig.from_pretrained(folder)
        own = {name.removeprefix("encoder.model."): value for name, value in weights.items()}
        encoder = transformers.MODEL_MAPPING[type(config)].from_pretrained(
            None, config=config, state_dict=own, add_pooling_layer=False, dtype=dtype
        )
        self.encoder = encoder.to(device).eval()
        scalars = [weights[f"layerwise_attention.scalar_parameters.{k}"] for k in range(config.num_hidden_layers + 1)]
        self.mix = (torch.cat(scalars).softmax(0) * weights["layerwise_attention.gamma"]).to(device)
        self.head = [[weights[f"estimator.ff.{k}.{part}"].to(device) for part in ("weight", "bias")] for k in (0, 3, 6)]

    def encode(self, pairs):
        def pieces(side):
            return self.tokenizer([pair[side] for pair in pairs], truncation=True, max_length=510)["input_ids"]

        joined = (mt + [2] + src[1:] for mt, src in zip(pieces("translation"), pieces("source")))
        return [[token for token in ids if token != 1][:512] for ids in joined]

    def original_order(self, pairs):
        return sorted(range(len(pairs)), key=lambda index: len(pairs[index]["source"]))

    def score(self, ids, mask):
        states = self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        value = sum(weight * self.first(state.float(), mask[..., None]) for weight, state in zip(self.mix, states))
        for layer in self.head[:-1]:
            value = torch.nn.functional.linear(value, *layer).tanh()
        return torch.nn.functional.linear(value, *self.head[-1])[:, 0]

    def first(self, state, mask):
        if not self.standardises:
            return state[:, 0]
        count = mask.sum((1, 2), keepdim=True) * state.shape[-1]
        centred = state - (state * mask).sum((1, 2), keepdim=True) / count
        variance = (centred * mask).square().sum((1, 2), keepdim=True) / count
        return centred[:, 0] / (variance[:, 0] + 1e-12).sqrt()


class MetricX:
    original_batch_size = 1

    def __init__(self, folder, dtype, device, tuned):
        self.tokenizer = transformers.T5TokenizerFast.from_pretrained(folder, extra_ids=0)
        # MetricX pins transformers 4.30.2, whose tokenizer keeps a trailing space.
        native = self.tokenizer.backend_tokenizer
        collapse = tokenizers.normalizers.Replace(tokenizers.Regex(" {2,}"), " ")
        native.normalizer = tokenizers.normalizers.Sequence([native.normalizer, collapse])
        native.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
        self.model = transformers.MT5ForConditionalGeneration.from_pretrained(folder, dtype=dtype).to(device).eval()
        self.row = 0 if tuned else SCORE_TOKEN
        if tuned:
            self.model.lm_head.weight = torch.nn.Parameter(self.model.lm_head.weight[SCORE_TOKEN, None].clone())

    def encode(self, pairs):
        texts = [f"source: {pair['source']} candidate: {pair['translation']}" for pair in pairs]
        if self.reads_reference:
            texts = [f"{text} reference: {pair['reference']}" for text, pair in zip(texts, pairs)]
        return [ids[:-1] for ids in self.tokenizer(texts, truncation=True, max_length=1536)["input_ids"]]

    def original_order(self, pairs):
        return list(range(len(pairs)))

    def score(self, ids, mask):
        start = torch.zeros_like(ids[:, :1])
        logits = self.model(input_ids=ids, attention_mask=mask, decoder_input_ids=start, use_cache=False).logits
        return logits[:, 0, self.row].float().clamp(0, 25)


def score_in_order(metric, sequences, order, batch_size, device):
    scores = {}
    for at in range(0, len(order), batch_size):
        batch = order[at : at + batch_size]
        rows = [torch.tensor(sequences[index]) for index in batch]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=metric.tokenizer.pad_token_id)
        mask = torch.nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        scores.update(zip(batch, metric.score(ids.to(device), mask.to(device)).tolist()))
    return scores


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("metric", choices=["comet-kiwi", "metricx", "metricx-ref"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--mode", choices=["original", "tuned"], default="original")
    parser.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], default="float32")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--batch-size", type=int, help="default 16, but 1 for the original MetricX; try 128 on a GPU")
    args = parser.parse_args()

    tuned = args.mode == "tuned"
    metric = (Kiwi if args.metric == "comet-kiwi" else MetricX)(args.folder, getattr(torch, args.dtype), args.device, tuned)
    metric.reads_reference = args.metric == "metricx-ref"
    pairs = [json.loads(line) for line in args.pairs.read_text("utf-8").split("\n") if line]
    score_in_order(metric, [[0, 5, 6, 2]], [0], 1, args.device)  # Warming up counts as loading.

    start = time.perf_counter()
    sequences = metric.encode(pairs)
    if tuned:
        scored_as = {tuple(ids): index for index, ids in enumerate(sequences)}
        order = sorted(scored_as.values(), key=lambda index: -len(sequences[index]))
        scores = score_in_order(metric, sequences, order, args.batch_size or 16, args.device)
        values = [scores[scored_as[tuple(ids)]] for ids in sequences]
    else:
        order = metric.original_order(pairs)
        scores = score_in_order(metric, sequences, order, args.batch_size or metric.original_batch_size, args.device)
        values = [scores[index] for index in range(len(pairs))]
    seconds = round(time.perf_counter() - start, 3)
    print(json.dumps({"seconds": seconds, "tokens": sum(len(sequences[index]) for index in order), "scores": values}))


if __name__ == "__main__":
    main()
