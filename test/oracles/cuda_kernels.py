"""Prints test/fixtures/cuda-kernels.json: the types that each kernel of the CUDA provider takes at opset 23.

Needs onnxruntime-gpu in the version of onnxruntime-node. Its docs/OperatorKernels.md is made from the same registry.
"""
import json

from onnxruntime.capi.onnxruntime_pybind11_state import get_all_opkernel_def

TYPES = {"float": "float32", "float16": "float16", "bfloat16": "bfloat16", "int32": "int32", "int64": "int64"}
kernels = {}
for kernel in get_all_opkernel_def():
    first, last = kernel.version_range
    prefix = {"": "", "com.microsoft": "ms."}.get(kernel.domain)
    if kernel.provider == "CUDAExecutionProvider" and prefix is not None and first <= 23 <= last:
        types = {TYPES.get(name[len("tensor(") : -1]) for names in kernel.type_constraints.values() for name in names}
        kernels.setdefault(prefix + kernel.op_name, set()).update(types - {None})
print(json.dumps({op: " ".join(sorted(types)) for op, types in sorted(kernels.items())}, indent=0))
