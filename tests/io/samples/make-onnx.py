"""Writes the samples in onnx/ with PyTorch's exporters: python make-onnx.py

Needs numpy, torch, onnx, onnxscript and onnxruntime. The tests need only the files.
"""
import json
import os
import pathlib
import warnings

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn
from torch.ao import quantization

os.chdir(pathlib.Path(__file__).parent / "onnx")
warnings.simplefilter("ignore")
torch.manual_seed(0)
IMAGE = np.sin(np.arange(108)).astype(np.float32).reshape(6, 6, 3)
X = torch.from_numpy(IMAGE).permute(2, 0, 1)[None].contiguous()


class Choices(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 4, 3)
        self.head = nn.Linear(64, 3)

    def forward(self, x):
        x = self.stem(x)
        x = torch.where((x > -0.1) & ~(x >= 0.2), 2 * x, x.mean((2, 3), keepdim=True)) + (x <= 0) * x
        weights = x.masked_fill(x < x.mean(1, keepdim=True) - 0.01, -torch.inf).softmax(1)
        return self.head((weights * torch.where(torch.arange(4) % 2 == 0, x, 1.0)).flatten(1))


class Block(nn.Module):
    slope: float

    def __init__(self, slope):
        super().__init__()
        self.conv = nn.Conv2d(3, 3, 3)
        self.activation = nn.LeakyReLU(slope)
        self.slope = slope

    def forward(self, x):
        return self.activation(self.conv(x))


def export(model, name, **options):
    """Leaves out the exporter's notes, which hold the paths of its machine."""
    torch.onnx.export(model.eval(), (X,), f"{name}.onnx", input_names=["x"], external_data=False, verbose=False, **options)
    saved = onnx.load(f"{name}.onnx")
    for node in saved.graph.node:
        del node.metadata_props[:]
    del saved.graph.value_info[:], saved.graph.metadata_props[:]
    onnx.save(saved, f"{name}.onnx")


def differentiate(model):
    x = X.clone().requires_grad_()
    output = model(x)[0]
    output[0].backward()
    return {"output": output.tolist(), "gradient": x.grad.permute(0, 2, 3, 1).ravel().tolist()}


expected = {}
choices = Choices()
export(choices, "choices")
expected["choices"] = differentiate(choices)

blocks = nn.Sequential(Block(0.1), Block(0.4), nn.Flatten(), nn.Linear(12, 3))
export(blocks, "functions", dynamo=False, opset_version=17, export_modules_as_functions={Block, nn.LeakyReLU, nn.Conv2d})
expected["functions"] = differentiate(blocks)

floats = nn.Sequential(quantization.QuantStub(), nn.Conv2d(3, 2, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(8, 3),
                       quantization.DeQuantStub()).eval()
torch.backends.quantized.engine = "qnnpack"
floats.qconfig = quantization.get_default_qconfig("qnnpack")
prepared = quantization.prepare(floats)
prepared(torch.cat([X, 2 * torch.rand(20, 3, 6, 6) - 1]))
integers = quantization.convert(prepared)
export(integers, "int8", dynamo=False, opset_version=13)
expected["int8"] = {"output": integers(X)[0].tolist()}

# One function calls another twice, with an attribute that is passed on and one that is left to its default.
onnx.save(onnx.parser.parse_model("""
    <ir_version: 9, opset_import: ["": 17, "local": 1]>
    calls (float[1, 3, 6, 6] x) => (float[1, 3] y) {
        a, same = local.Twice<slope = 0.5>(x)
        b = Sub(a, same)
        y = ReduceMean<axes = [2, 3], keepdims = 0>(b)
    }
    <domain: "local", opset_import: ["": 17, "local": 1]>
    Twice<slope>(x) => (y, z) {
        a = local.Leak<alpha: float = @slope>(x)
        y = local.Leak(a)
        z = Tanh(x)
    }
    <domain: "local", opset_import: ["": 17]>
    Leak<alpha: float = 0.25>(x) => (y) {
        a = LeakyRelu<alpha: float = @alpha>(x)
        y = Identity(a)
    }"""), "calls.onnx")
expected["calls"] = {"output": onnxruntime.InferenceSession("calls.onnx").run(None, {"x": X.numpy()})[0][0].tolist()}

rounded = json.loads(json.dumps(expected), parse_float=lambda text: float(f"{float(text):.7g}"))
pathlib.Path("expected.json").write_text(json.dumps(rounded) + "\n")
