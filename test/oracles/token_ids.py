"""Reads a JSON list of texts on standard input, and prints each named model's token ids from transformers."""
import json
import sys

from transformers import AutoTokenizer

texts = json.loads(sys.stdin.buffer.read())
print(json.dumps({name: AutoTokenizer.from_pretrained(name)(texts)["input_ids"] for name in sys.argv[1:]}))
