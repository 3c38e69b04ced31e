#!/usr/bin/env python3
"""Few-shot multiple choice with transformers, one whole prompt at a time: an oracle and a speed peer.

TASK is a folder of Okapi's LANGUAGE_SPLIT.json files. Prints JSON as its last line. `seconds` covers tokenising and
answering, not loading the model. With --dtype float32 this is the oracle.
"""
import argparse
import functools
import hashlib
import json
import os
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerFast

LETTERS = "ABCD"
SEED = 1


def read(path):
    rows = json.loads(path.read_text("utf-8"))
    options = lambda row: [key for key, value in row.items() if key.startswith("option_") and value and value.strip()]
    return {row["id"]: row for row in rows if len(options(row)) == len(LETTERS)}


def ask(row):
    options = " ".join(f"{letter}: {row['option_' + letter.lower()].strip()}" for letter in LETTERS)
    return f"Question: {row['instruction'].strip()} {options}\nAnswer:"


def pick(model, endings):
    """Greedy decoding that may write only one of `endings`: the tokens of the prompt with each letter."""
    while len(endings) > 1:
        known = os.path.commonprefix(list(endings.values()))
        logits = model(input_ids=torch.tensor([known], device=model.device), use_cache=False, logits_to_keep=1).logits
        following = {letter: ids[len(known)] for letter, ids in endings.items()}
        best = max(following.values(), key=lambda token: logits[0, -1, token].item())
        endings = {letter: ids for letter, ids in endings.items() if following[letter] == best}
    return next(iter(endings))


@functools.cache
def gap_before_letter(tokenizer):
    """A space, if only that gives every letter as many tokens as the others."""
    is_even = lambda gap: len({len(ids) for ids in tokenizer([f"Answer:{gap}{letter}" for letter in "ABCDEFGHIJ"])["input_ids"]}) == 1
    return " " if not is_even("") and is_even(" ") else ""


@torch.inference_mode()
def answer(model, tokenizer, examples, row):
    """The letter and the prompt's length. A prompt that exceeds the model's context loses its last examples."""
    gap = gap_before_letter(tokenizer)
    for shots in range(len(examples), -1, -1):
        prompt = "\n\n".join([ask(example) + gap + example["answer"] for example in examples[:shots]] + [ask(row) + gap])
        endings = dict(zip(LETTERS, tokenizer([prompt + letter for letter in LETTERS])["input_ids"]))
        length = len(os.path.commonprefix(list(endings.values())))
        if length <= getattr(model.config.get_text_config(), "max_position_embeddings", length):
            return pick(model, endings), length
    return "-", 0


def load(name, dtype, device="cpu", **settings):
    bare = Path(name).is_dir() and not Path(name, "tokenizer_config.json").exists()
    tokenizer = (PreTrainedTokenizerFast if bare else AutoTokenizer).from_pretrained(name)
    return AutoModelForCausalLM.from_pretrained(name, dtype=getattr(torch, dtype), **settings).to(device).eval(), tokenizer


def examine(model, tokenizer, task, languages, limit, shots=4):
    files = {path.stem.split("_")[0]: path for path in sorted(task.glob("*.json"))}
    tables = {code: read(files[code]) for code in languages or files}
    common = set.intersection(*map(set, tables.values()))
    order = sorted(common, key=lambda id: hashlib.sha256(f"{SEED} {id}".encode()).hexdigest())
    ids = order[shots : shots + limit]

    start = time.perf_counter()
    replies = {
        code: [answer(model, tokenizer, [rows[id] for id in order[:shots]], rows[id]) for id in ids]
        for code, rows in tables.items()
    }
    return {
        "seconds": round(time.perf_counter() - start, 3),
        "tokens": sum(length for own in replies.values() for _, length in own),
        "ids": ids,
        "picked": {code: "".join(letter for letter, _ in own) for code, own in replies.items()},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("task", type=Path)
    parser.add_argument("--languages", nargs="+")
    parser.add_argument("--limit", type=int, default=100)
    parser.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], default="float32")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    model, tokenizer = load(args.model, args.dtype, args.device)
    print(json.dumps(examine(model, tokenizer, args.task, args.languages, args.limit)))


if __name__ == "__main__":
    main()
