"""Reads a JSON list of texts on standard input, and prints each named model's token ids from transformers.

`published` runs the model's tokenizer.json as it is. `auto` is AutoTokenizer, which since version 5 rebuilds the
pipeline for some classes.
"""
import json
import sys

from transformers import AutoTokenizer, PreTrainedTokenizerFast

texts = json.loads(sys.stdin.buffer.read())
LOADERS = {"published": PreTrainedTokenizerFast, "auto": AutoTokenizer}
ids = lambda name: {key: loader.from_pretrained(name)(texts)["input_ids"] for key, loader in LOADERS.items()}
print(json.dumps({name: ids(name) for name in sys.argv[1:]}))
