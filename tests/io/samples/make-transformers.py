"""Writes the samples in transformers/: python make-transformers.py

Needs numpy, torch, timm, onnx, onnxscript, onnxruntime, safetensors, scikit-learn and skl2onnx. The tests need only the files.
expected.json has each model's output for an input whose values are sin(0), sin(1) and so on, in HWC order, and the gradient of its
first output.
"""
import json
import os
import pathlib
import warnings

import numpy as np
import onnx
import onnxruntime
import safetensors.torch
import skl2onnx
import timm
import torch
from sklearn import linear_model, neural_network, pipeline, preprocessing
from torch import nn
from torch.nn import functional

warnings.simplefilter("ignore")
os.chdir(pathlib.Path(__file__).parent / "transformers")
torch.manual_seed(0)
X = torch.sin(torch.arange(192.)).reshape(1, 8, 8, 3).permute(0, 3, 1, 2).contiguous()
expected = {}


def shrink(path):
    """The default exporter adds stack traces, and the shape of every value."""
    model = onnx.load(path)
    for part in [model.graph, *model.graph.node, *model.graph.input, *model.graph.output, *model.graph.initializer]:
        del part.metadata_props[:]
    del model.graph.value_info[:]
    onnx.save(model, path)


def add(model, **files):
    for parameter in model.eval().parameters():
        parameter.data.normal_(0.8 if parameter.ndim == 1 else 0, 0.4)
    x = X.clone().requires_grad_()
    output = model(x)[0]
    output[0].backward()
    for name, options in files.items():
        torch.onnx.export(model, (X,), f"{name}.onnx", verbose=False, external_data=False, **options)
        shrink(f"{name}.onnx")
        expected[name] = {"output": output.tolist(), "gradient": x.grad[0].permute(1, 2, 0).flatten().tolist()}


class Masked(nn.Module):
    """Sinusoidal positions, a causal mask, an RMS norm and einsums."""

    def __init__(self):
        super().__init__()
        self.norm, self.mix, self.head = nn.RMSNorm(12), nn.Linear(12, 12), nn.Linear(6, 3)

    def forward(self, x):
        x = functional.pixel_unshuffle(x, 2).flatten(2).transpose(1, 2)
        x = self.norm(x + torch.ones_like(x).cumsum(1).sin()).unflatten(2, (2, 6)).transpose(1, 2)
        keys = self.mix(x.transpose(1, 2).flatten(2)).unflatten(2, (2, 6))
        scores = torch.einsum("bhtd,bshd->bhts", x, keys) + torch.full((16, 16), -torch.inf).triu(1)
        x = functional.scaled_dot_product_attention(x, x, torch.einsum("...ts,...sd", scores.softmax(-1), x).mT, is_causal=True)
        return self.head(x.mean((1, 2)))


class Grown(nn.Module):
    def __init__(self):
        super().__init__()
        self.up = nn.ConvTranspose2d(3, 6, (3, 2), 2, padding=(1, 0), output_padding=(1, 0), groups=3, dilation=(1, 2))
        self.norm, self.head = nn.GroupNorm(2, 6), nn.Linear(6 * 12, 3)

    def forward(self, x):
        x = functional.interpolate(self.norm(self.up(x)), (5, 7), mode="bilinear")
        x = functional.interpolate(functional.interpolate(x, scale_factor=2), (3, 4), mode="bicubic", align_corners=True)
        return self.head(x.flatten(1))


OLD, NEW = {"dynamo": False, "opset_version": 14}, {"dynamo": True, "opset_version": 23}
vit = timm.models.VisionTransformer(8, 4, num_classes=3, embed_dim=8, depth=1, num_heads=2, mlp_ratio=2)
add(vit, vit=OLD, attention=NEW)
safetensors.torch.save_file(vit.state_dict(), "vit.safetensors")
add(timm.models.SwinTransformer(8, 1, num_classes=3, embed_dim=4, depths=(2,), num_heads=(2,), window_size=4, mlp_ratio=1), swin={"dynamo": True})
add(Masked(), masked={**NEW, "optimize": False})
add(Grown(), grown=OLD)

# The branches read from outside themselves, and one of them could not be run.
onnx.save(onnx.parser.parse_model("""
    <ir_version: 9, opset_import: ["": 17]>
    choice (float[1, 3, 8, 8] x) => (float[1, 3] y) {
        shape = Shape(x)
        rank = Size(shape)
        four = Constant<value = int64 {4}>()
        is_map = Equal(rank, four)
        bent = Tanh(x)
        y = If(is_map) <then_branch = a () => (float[1, 3] mean) { mean = ReduceMean<axes = [2, 3], keepdims = 0>(bent) },
                        else_branch = b () => (float[1, 3] other) { other = Hardmax(x) }>
    }"""), "choice.onnx")
expected["choice"] = {"output": onnxruntime.InferenceSession("choice.onnx").run(None, {"x": X.numpy()})[0][0].tolist()}

rows = np.random.default_rng(0).normal(1, 2, (60, 4)).astype(np.float32)
row = np.sin(np.arange(4, dtype=np.float32))[None]
for name, model, labels in [("mlp", neural_network.MLPClassifier((5,), random_state=0), np.array(["a", "b", "c"])[rows[:, :3].argmax(1)]),
                            ("mlp-of-two", neural_network.MLPClassifier((5,), random_state=0), rows[:, 0] > 1),
                            ("logistic", linear_model.LogisticRegression(), rows[:, :3].argmax(1)),
                            ("logistic-of-two", linear_model.LogisticRegression(), 1 * (rows[:, 0] > 1)),
                            ("ridge", linear_model.Ridge(), rows[:, 0] - rows[:, 1])]:
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), model).fit(rows, labels)
    onnx.save(skl2onnx.to_onnx(model, row), f"{name}.onnx")
    expected[name] = {"output": (model.predict(row) if name == "ridge" else model.predict_proba(row)[0]).tolist()}

rounded = json.loads(json.dumps(expected), parse_float=lambda text: float(f"{float(text):.7g}"))
pathlib.Path("expected.json").write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
