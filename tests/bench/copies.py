"""Makes the copies of a model that people ship, with ONNX Runtime's own tools, and some faulty ones."""
import logging

import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import quantization
from onnxruntime.transformers import float16

logging.disable(logging.WARNING)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, model, inputs):
        name = onnx.load(model).graph.input[0].name
        self.batches = iter({name: values[None]} for values in inputs)

    def get_next(self):
        return next(self.batches, None)


def list_weighted(model):
    """The stored weights and biases of each convolution and dense layer."""
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    return [[stored[name] for name in node.input[1:]] for node in model.graph.node if node.op_type in ("Conv", "Gemm")]


def edit(tensor, change):
    tensor.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(tensor).copy()).astype(np.float32), tensor.name))


def make(original, folder, kind, inputs, classes=(3, 5), layer=2, share=0.1):
    """Returns the copy's path. `inputs` are preprocessed, for calibration."""
    path = folder / f"{kind}.onnx"
    model = onnx.load(original)
    if kind == "dynamic":
        quantization.quantize_dynamic(original, path, weight_type=quantization.QuantType.QUInt8)
    elif kind == "qdq-per-channel":
        quantization.quantize_static(original, path, Calibration(original, inputs), per_channel=True)
    elif kind == "qoperator":
        quantization.quantize_static(original, path, Calibration(original, inputs), quant_format=quantization.QuantFormat.QOperator,
                                     activation_type=quantization.QuantType.QUInt8)
    else:
        if kind == "float16":
            model = float16.convert_float_to_float16(model, keep_io_types=True)
        if kind == "swapped":
            for tensor in list_weighted(model)[-1]:
                order = np.arange(tensor.dims[0])
                order[list(classes)] = classes[::-1]
                edit(tensor, lambda rows: rows[order])
        if kind == "noisy":
            noise = np.random.default_rng(0)
            edit(list_weighted(model)[layer][0], lambda weights: weights + share * weights.std() * noise.standard_normal(weights.shape))
        onnx.save(model, path)
    return path
