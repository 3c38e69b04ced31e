"""Rewrites the shards in the folder it is given as PyTorch pickles, as older repositories have them."""
import json
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file

folder = Path(sys.argv[1])
index = json.loads((folder / "model.safetensors.index.json").read_text())
renamed = {shard: "pytorch_" + shard.replace(".safetensors", ".bin") for shard in index["weight_map"].values()}
for shard, name in renamed.items():
    torch.save(load_file(folder / shard), folder / name)
    (folder / shard).unlink()
(folder / "model.safetensors.index.json").unlink()
index["weight_map"] = {tensor: renamed[shard] for tensor, shard in index["weight_map"].items()}
(folder / "pytorch_model.bin.index.json").write_text(json.dumps(index))
print(json.dumps(sorted(renamed.values())))
