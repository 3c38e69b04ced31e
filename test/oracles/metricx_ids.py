#!/usr/bin/env python3
"""Writes test/fixtures/sentencepiece/metricx.json: the ids that MetricX's predict.py would give its inputs.

Run it in an environment of its own, with transformers==4.30.2 (MetricX's pin), sentencepiece and protobuf<3.21.
"""
import json
from pathlib import Path

import transformers

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"

assert transformers.__version__ == "4.30.2"
tokenizer = transformers.T5TokenizerFast(str(FIXTURES / "sentencepiece/mt5.model"), extra_ids=0)
# from_pretrained does this.
tokenizer.sanitize_special_tokens()
pairs = map(json.loads, (FIXTURES / "quality/pairs.jsonl").read_text("utf-8").strip().split("\n"))
texts = [f"source: {pair['source']} candidate: {pair['translation']}" for pair in pairs]
texts = [text for text in texts if len(text) < 300]
expected = {"texts": texts, "ids": tokenizer(texts)["input_ids"]}
(FIXTURES / "sentencepiece/metricx.json").write_text(json.dumps(expected, ensure_ascii=False), "utf-8")
