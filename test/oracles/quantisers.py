"""Quantises a model's folder with each method's own library. See requirements-quantised.txt.

A maker takes the folder of the original and one to write to, and returns the library's own reading of what it stored:
float32 tensors, under the names of the original. Scales are widened first, so that no product is rounded to 16 bits.
"""
import json
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import numpy
import torch
import transformers
from safetensors.torch import load_file, save_file


def load(folder, dtype=torch.bfloat16, **options):
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, **options).eval()


def linears(model):
    return {name: module for name, module in model.named_modules() if isinstance(module, torch.nn.Linear) and name != "lm_head"}


def stored(folder):
    return {name: tensor for file in folder.glob("*.safetensors") for name, tensor in load_file(file).items()}


def read_config(path):
    """Without GPTQModel's notes, which hold its folders."""
    return json.loads(path.read_text(), object_hook=lambda section: {key: value for key, value in section.items() if key != "meta"})


def parts_of(tensors, module):
    widen = lambda tensor: tensor.float() if tensor.dtype in (torch.bfloat16, torch.float16) else tensor
    return {name.removeprefix(f"{module}."): widen(tensor) for name, tensor in tensors.items() if name.startswith(f"{module}.")}


def rewrite(source, out, config, convert):
    """Saves a copy in which `convert(name, weight)` replaces each matrix of a block. It returns arrays, and their values."""
    tensors, values = stored(source), {}
    for name in [name for name, tensor in tensors.items() if ".layers." in name and "_proj" in name and "bias" not in name and tensor.ndim > 1]:
        arrays, values[name] = convert(name, tensors.pop(name))
        tensors |= {key: array.contiguous() for key, array in arrays.items()}
    out.mkdir(exist_ok=True)
    save_file(tensors, out / "model.safetensors")
    (out / "config.json").write_text(json.dumps({**json.loads((source / "config.json").read_text()), "quantization_config": config}))
    return values


def fp8(source, out, scale_name="weight_scale_inv", **options):
    """transformers' own operations, one at a time: its quantiser wants a GPU. vLLM and AutoFP8 call the scale weight_scale."""
    from transformers.integrations.finegrained_fp8 import Fp8Dequantize, Fp8Quantize

    config = transformers.FineGrainedFP8Config(**options)

    def convert(name, weight):
        codes, scale = Fp8Quantize(SimpleNamespace(quantization_config=config))._quantize_one(name, weight).values()
        values = Fp8Dequantize(None)._dequantize_one(codes, scale, torch.float32)
        return {name: codes, name + scale_name.removeprefix("weight"): scale if config.weight_block_size else scale.squeeze()}, values

    return rewrite(source, out, config.to_dict(), convert)


def fbgemm(source, out):
    """fbgemm's kernels want a GPU. The names and shapes are those of transformers' FbgemmFp8Linear; the numbers are torch's."""

    def convert(name, weight):
        scale = weight.float().abs().amax(1, keepdim=True) / 448
        codes = (weight / scale).to(torch.float8_e4m3fn)
        return {name: codes, f"{name}_scale": scale}, codes.float() * scale

    return rewrite(source, out, transformers.FbgemmFp8Config().to_dict(), convert)


def gpt_oss(source, out):
    """transformers reads the blocks. Its quantiser wants a GPU, so ModelOpt's makes them."""
    from modelopt.torch.quantization.qtensor import MXFP4QTensor
    from transformers.integrations.mxfp4 import convert_moe_packed_tensors

    def convert(name, weight):
        if ".experts." not in name:
            return {name: weight}, weight.float()
        codes, scales = MXFP4QTensor.quantize(weight.mT.contiguous(), 32)
        blocks = codes._quantized_data.reshape(len(weight), weight.shape[2], -1, 16)
        scales = scales.reshape(blocks.shape[:-1])
        return {f"{name}_blocks": blocks, f"{name}_scales": scales}, convert_moe_packed_tensors(blocks, scales, dtype=torch.float32)

    return rewrite(source, out, transformers.Mxfp4Config().to_dict(), convert)


def awq(source, out, group_size=32):
    """AutoAWQ's rounding, packing and unpacking. Its search for scales, which changes no layout, needs transformers 4."""
    from awq.models._config import AwqConfig
    from awq.modules.linear import WQLinear_GEMM
    from awq.quantize.quantizer import AwqQuantizer
    from awq.utils.packing_utils import dequantize_gemm

    def convert(name, weight):
        settings = SimpleNamespace(group_size=group_size, zero_point=True, w_bit=4)
        rounded, scales, zeros = AwqQuantizer.pseudo_quantize_tensor(settings, weight.half())
        linear = SimpleNamespace(weight=rounded, bias=None, in_features=weight.shape[1], out_features=len(weight))
        packed = WQLinear_GEMM.from_linear(linear, 4, group_size, scales=scales.T.contiguous(), zeros=zeros.T.contiguous())
        values = dequantize_gemm(packed.qweight, packed.qzeros, packed.scales.float(), 4, group_size).T
        return packed.state_dict(prefix=name.removesuffix("weight")), values

    return rewrite(source, out, AwqConfig(q_group_size=group_size).to_transformers_dict(), convert)


def gptq(source, out, calibration=None, **options):
    """A whole run of GPTQModel, which then loads what it saved."""
    from gptqmodel import BACKEND, GPTQModel, QuantizeConfig

    model = GPTQModel.load(str(source), QuantizeConfig(device="cpu", offload_to_disk=False, **options))
    ids = calibration or torch.randint(3, 64, (4, 128)).tolist()
    model.quantize([dict(input_ids=row, attention_mask=[1] * len(row)) for row in ids], backend=BACKEND.GPTQ_TORCH)
    model.save(str(out))
    modules = GPTQModel.load(str(out), device="cpu", backend=BACKEND.GPTQ_TORCH, dtype=torch.float16).model.named_modules()
    return {f"{name}.weight": gptq_values(module) for name, module in modules if hasattr(module, "qweight")}


def gptq_values(module):
    from gptqmodel.nn_modules.qlinear import PackableQuantLinear

    module.scales = module.scales.float()
    return PackableQuantLinear.dequantize_weight(module).T


def compressed(source, out, preset, **changes):
    """compressed-tensors. llm-compressor's observers are replaced by each block's least and greatest value."""
    from compressed_tensors import ModelCompressor
    from compressed_tensors.compressors import BaseCompressor
    from compressed_tensors.compressors.nvfp4 import base as nvfp4
    from compressed_tensors.quantization import QuantizationArgs, QuantizationConfig, apply_quantization_config, preset_name_to_scheme
    from compressed_tensors.quantization.utils import calculate_qparams, generate_gparam

    scheme = preset_name_to_scheme(preset, ["Linear"])
    args = scheme.weights = QuantizationArgs(**{**scheme.weights.model_dump(), **changes})
    model = load(source)
    apply_quantization_config(model, QuantizationConfig(config_groups={"group_0": scheme}, ignore=["lm_head"]))
    for module in linears(model).values():
        weight = module.weight.data
        block = args.block_structure or (weight.shape if args.strategy == "tensor" else (1, args.group_size or weight.shape[1]))
        greatest = lambda values: torch.max_pool2d(values[None].float(), tuple(block), ceil_mode=True)[0].to(weight.dtype)
        overall = None
        if args.strategy == "tensor_group":
            overall = module.weight_global_scale.data = generate_gparam(weight.min(), weight.max())
        scale, zero = calculate_qparams(-greatest(-weight), greatest(weight), args, overall)
        module.weight_scale.data = scale.reshape(module.weight_scale.shape).to(weight.dtype)
        if not args.symmetric:
            module.weight_zero_point.data = zero.reshape(module.weight_zero_point.shape)
    names = list(linears(model))
    compressor = ModelCompressor.from_pretrained_model(model)
    compressor.compress_model(model)
    model.save_pretrained(out)
    compressor.update_config(out)
    reader, tensors = BaseCompressor.get_value_from_registry(compressor.quantization_config.format), stored(out)
    # FP4 is otherwise unpacked into bfloat16, and its products are rounded to that.
    with patch.object(nvfp4, "unpack_fp4_from_uint8", partial(nvfp4.unpack_fp4_from_uint8, dtype=torch.float32)):
        return {f"{name}.weight": reader.decompress(parts_of(tensors, name), scheme)["weight"].float() for name in names}


def compressed_reordered(source, out):
    """Needs compressed-tensors 0.13, as later versions have dropped weight_g_idx. The order is random."""
    from compressed_tensors import PackedQuantizationCompressor
    from compressed_tensors.quantization import QuantizationArgs, QuantizationConfig, QuantizationScheme
    from compressed_tensors.quantization.utils import calculate_qparams

    args, compressor = QuantizationArgs(num_bits=4, group_size=16, actorder="group"), PackedQuantizationCompressor()

    def convert(name, weight):
        order = torch.randperm(weight.shape[1])
        groups = weight[:, order].float().unflatten(1, (-1, 16))
        scale, zero = calculate_qparams(groups.amin(2), groups.amax(2), args)
        arrays = dict(weight_scale=scale, weight_g_idx=(order.argsort() // 16).int())
        arrays |= compressor.compress_weight(weight.float(), scale, args, zero, arrays["weight_g_idx"])
        return {name.removesuffix("weight") + part: array for part, array in arrays.items()}, compressor.decompress_weight(arrays, args)

    config = QuantizationConfig(config_groups={"group_0": QuantizationScheme(targets=["Linear"], weights=args)}, format="pack-quantized")
    return rewrite(source, out, config.model_dump(mode="json"), convert)


def modelopt(source, out, preset):
    """ModelOpt's export, read by its own tensor classes. config.json is the original, as its older versions left it."""
    import modelopt.torch.quantization as quantization
    from modelopt.torch.export import export_hf_checkpoint
    from modelopt.torch.quantization import qtensor

    model = load(source)
    shapes = {name: module.weight.shape for name, module in linears(model).items()}

    def calibrate(model):
        model(torch.randint(3, 300, (1, 32)))

    quantization.quantize(model, getattr(quantization, preset), calibrate)
    export_hf_checkpoint(model, export_dir=out)
    (out / "config.json").write_text((source / "config.json").read_text())
    tensors = stored(out)

    def read(name, shape):
        parts = parts_of(tensors, name)
        scale, make = parts["weight_scale"], lambda kind: kind(shape, torch.float32, parts["weight"])
        if "weight_scale_2" in parts:
            return make(qtensor.NVFP4QTensor).dequantize(scale=scale, double_scale=parts["weight_scale_2"], block_sizes={-1: 16})
        if parts["weight"].dtype == torch.uint8:
            return make(qtensor.MXFP4QTensor).dequantize(scale=scale.reshape(-1, 1), block_sizes={-1: 32})
        if scale.dtype == torch.uint8:
            return make(qtensor.MXFP8QTensor).dequantize(scale=scale)
        kind = qtensor.INT8QTensor if parts["weight"].dtype == torch.int8 else qtensor.FP8QTensor
        return make(kind).dequantize(scale=scale.reshape(-1, 1))

    return {f"{name}.weight": read(name, shape) for name, shape in shapes.items() if f"{name}.weight_scale" in tensors}


def bitsandbytes(source, out, **options):
    """Through transformers, on a CPU."""
    from bitsandbytes import functional

    model = load(source, quantization_config=transformers.BitsAndBytesConfig(**options), device_map="cpu")
    model.save_pretrained(out)

    def read(weight):
        if options.get("load_in_8bit"):
            return functional.int8_vectorwise_dequant(weight.data, weight.SCB)
        weight.quant_state.dtype = torch.float32
        return functional.dequantize_4bit(weight.data, weight.quant_state)

    return {f"{name}.weight": read(module.weight) for name, module in linears(model).items()}


def mlx(source, out, **options):
    """mlx-lm's converter. The names are those that it gives."""
    import mlx.core as core
    from mlx.utils import tree_flatten
    from mlx_lm.convert import convert
    from mlx_lm.utils import load_model

    convert(str(source), str(out), **{"quantize": True, **options})
    model = load_model(out)[0]
    model.set_dtype(core.float32)
    values = dict(tree_flatten(model.parameters()))
    for name, module in model.named_modules():
        if "scales" in module:
            packing = module.group_size, module.bits, module.mode
            values[f"{name}.weight"] = core.dequantize(module.weight, module.scales, module.get("biases"), *packing, dtype=core.float32)
    return {name: torch.from_numpy(numpy.array(value)) for name, value in values.items() if name.endswith(".weight")}


def wider_keys(path, *_):
    return dict(bits=6, group_size=64) if path.endswith("k_proj") else True


ACT_ORDER = dict(group_size=16, desc_act=True, act_group_aware=False, sym=False)
MAKERS = {
    "fp8-block": partial(fp8, weight_block_size=(8, 32)),
    "fp8-block-ue8m0": partial(fp8, weight_block_size=(8, 32), scale_fmt="ue8m0"),
    "fp8-tensor": partial(fp8, weight_block_size=None, activation_scheme="static"),
    "fp8-vllm": partial(fp8, weight_block_size=None, scale_name="weight_scale"),
    "fp8-fbgemm": fbgemm,
    "awq": awq,
    **{f"gptq-{bits}": partial(gptq, bits=bits, **ACT_ORDER) for bits in (2, 3, 4)},
    "gptq-8-whole-rows": partial(gptq, bits=8, group_size=-1, act_group_aware=False),
    "gptq-v2-dynamic": partial(gptq, bits=8, group_size=32, sym=False, format="gptq_v2", dynamic={r"+:.*k_proj": dict(bits=4, group_size=16)}),
    "compressed-w4": partial(compressed, preset="W4A16", group_size=32),
    "compressed-w4-asymmetric": partial(compressed, preset="W4A16_ASYM", group_size=32),
    "compressed-w2": partial(compressed, preset="W2A16", group_size=32),
    "compressed-w8-channel": partial(compressed, preset="W8A16", strategy="channel", group_size=None),
    "compressed-reordered": compressed_reordered,
    "compressed-int8": partial(compressed, preset="W8A8", symmetric=False),
    "compressed-fp8-tensor": partial(compressed, preset="FP8"),
    "compressed-fp8-channel": partial(compressed, preset="FP8_DYNAMIC"),
    "compressed-fp8-ragged-block": partial(compressed, preset="FP8_BLOCK", block_structure=[12, 48]),
    **{f"compressed-{kind.lower()}": partial(compressed, preset=f"{kind}A16") for kind in ("NVFP4", "MXFP4", "MXFP8")},
    "modelopt-fp8": partial(modelopt, preset="FP8_DEFAULT_CFG"),
    "modelopt-fp8-channel": partial(modelopt, preset="FP8_PER_CHANNEL_PER_TOKEN_CFG"),
    "modelopt-int8": partial(modelopt, preset="INT8_WEIGHT_ONLY_CFG"),
    **{f"modelopt-{kind.lower()}": partial(modelopt, preset=f"{kind}_DEFAULT_CFG") for kind in ("NVFP4", "MXFP4", "MXFP8")},
    "bitsandbytes-nf4-double": partial(bitsandbytes, load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_use_double_quant=True),
    "bitsandbytes-fp4": partial(bitsandbytes, load_in_4bit=True, bnb_4bit_quant_type="fp4", bnb_4bit_quant_storage="bfloat16"),
    "bitsandbytes-int8": partial(bitsandbytes, load_in_8bit=True),
    **{f"mlx-{bits}": partial(mlx, q_bits=bits, q_group_size=32) for bits in (2, 3, 4, 5, 8)},
    "mlx-6-override": partial(mlx, q_bits=4, q_group_size=32, quant_predicate=wider_keys),
    **{f"mlx-{mode}": partial(mlx, q_mode=mode) for mode in ("mxfp4", "mxfp8", "nvfp4")},
}
