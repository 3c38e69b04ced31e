"""Runs ONNX's checker on every model in a folder, and prints how many passed."""
import sys
from pathlib import Path

import onnx

models = sorted(Path(sys.argv[1]).glob("*.onnx"))
for path in models:
    onnx.checker.check_model(path, full_check=True)
print(len(models))
