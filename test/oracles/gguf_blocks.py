"""Writes test/fixtures/gguf/blocks.gguf: random blocks of each type, and as `<type>.values` what PyPI's gguf makes of them."""
from pathlib import Path

import gguf
import numpy as np

TYPES = "F16 BF16 Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K IQ4_NL IQ4_XS MXFP4".split()
ROWS, BLOCKS_IN_ROW = 3, 2

random = np.random.default_rng(0)
writer = gguf.GGUFWriter(Path(__file__).parent.parent / "fixtures" / "gguf" / "blocks.gguf", "blocks")
for name in TYPES:
    kind = gguf.GGMLQuantizationType[name]
    values = np.array(np.nan)
    while not np.isfinite(values).all():
        stored = random.integers(0, 256, (ROWS, BLOCKS_IN_ROW * gguf.GGML_QUANT_SIZES[kind][1]), np.uint8)
        with np.errstate(all="ignore"):
            values = gguf.dequantize(stored, kind)
    writer.add_tensor(name, stored, raw_dtype=kind)
    writer.add_tensor(f"{name}.values", values)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
