#!/usr/bin/env python3
"""Writes test/fixtures/pytorch with torch.save: the forms that checkpoints take, and some that must be refused."""
import json
import os
from collections import OrderedDict
from pathlib import Path

import torch

FOLDER = Path(__file__).resolve().parent.parent / "fixtures/pytorch"


class CallsPython:
    def __reduce__(self):
        return os.getcwd, ()


numbers = torch.arange(12, dtype=torch.float32).reshape(3, 4)
weights = OrderedDict(
    whole=numbers,
    last_rows=numbers[1:],
    parameter=torch.nn.Parameter(torch.tensor([0.5, -2.0])),
    half=numbers.half(),
    brain=numbers.bfloat16(),
    scalar=torch.tensor(7.0),
    position_ids=torch.arange(5).expand(2, -1),
)
weights._metadata = {"": {"version": 1}}
settings = {"layer_norm": True, "rate": 1e-5, "sizes": [3, -70000, 2**40], "final": None, "name": "größe"}
views = {
    "turned": numbers.t(),
    "turned_half": numbers.bfloat16()[1:].t(),
    "columns": numbers[:, 1:3],
    "column": numbers[:, 2],
    "permuted": numbers.reshape(2, 3, 2).permute(2, 0, 1),
    "repeated": numbers[1].expand(2, -1),
}

FOLDER.mkdir(exist_ok=True)
torch.save(weights, FOLDER / "zip.bin")
torch.save(weights, FOLDER / "protocol-4.bin", pickle_protocol=4)
torch.save(weights, FOLDER / "legacy.bin", _use_new_zipfile_serialization=False)
torch.save({"state_dict": weights, "hyper_parameters": settings}, FOLDER / "lightning.ckpt")
torch.save(views, FOLDER / "transposed.bin")
(FOLDER / "transposed.json").write_text(json.dumps({name: view.tolist() for name, view in views.items()}) + "\n")
torch.save({"weight": CallsPython()}, FOLDER / "calls-python.bin")
