"""Prints test/fixtures/quality/chrf.json: sacrebleu's sentence chrF for each of pairs.jsonl."""
import json
from pathlib import Path

import sacrebleu

lines = (Path(__file__).parents[1] / "fixtures/quality/pairs.jsonl").read_text("utf-8").strip().split("\n")
print(json.dumps([sacrebleu.sentence_chrf(pair["translation"], [pair["reference"]]).score for pair in map(json.loads, lines)]))
