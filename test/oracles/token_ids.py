"""Reads a JSON list of texts on standard input, and prints each named model's token ids from transformers.

Usage: token_ids.py LOADER[,LOADER] MODEL...
`published` runs the model's tokenizer.json as it is. `auto` is AutoTokenizer, which since version 5 rebuilds the
pipeline for some classes.
"""
import json
import sys

from transformers import AutoTokenizer, PreTrainedTokenizerFast

texts = json.loads(sys.stdin.buffer.read())
LOADERS = {"published": PreTrainedTokenizerFast, "auto": AutoTokenizer}
ids = lambda name: {key: LOADERS[key].from_pretrained(name)(texts)["input_ids"] for key in sys.argv[1].split(",")}
print(json.dumps({name: ids(name) for name in sys.argv[2:]}))
