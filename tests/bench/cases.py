"""The suites of steps.py, each with the same models as PyTorch modules."""
import json
import pathlib

import onnx
import timm
import torch
import torchvision
from onnx.numpy_helper import to_array
from torch import nn

ROOT = pathlib.Path(__file__).resolve().parents[2]
DREBIN = 545333


def load_chain(path):
    """A bundled model, up to its last layer."""
    graph = onnx.load(path).graph
    tensors = {tensor.name: torch.tensor(to_array(tensor)).float() for tensor in graph.initializer}
    layers = []
    for node in graph.node:
        given = {attribute.name: attribute.ints for attribute in node.attribute}
        if node.op_type == "Cast":
            tensors[node.output[0]] = tensors[node.input[0]]
        elif node.op_type in ("Conv", "Gemm"):
            weight, bias = tensors[node.input[1]], tensors[node.input[2]]
            layers.append(nn.Linear(*weight.shape[::-1]) if node.op_type == "Gemm" else nn.Conv2d(
                weight.shape[1], len(weight), weight.shape[2:], tuple(given["strides"]), tuple(given["pads"][:2])))
            layers[-1].load_state_dict({"weight": weight, "bias": bias})
            last = len(layers)
        elif node.op_type in ("Relu", "MaxPool", "Flatten"):
            layers.append({"Relu": nn.ReLU(), "MaxPool": nn.MaxPool2d(2), "Flatten": nn.Flatten()}[node.op_type])
    return nn.Sequential(*layers[:last])


def open_bundled(name):
    folder = ROOT / "models" / name
    return name, [load_chain(folder / model["file"]) for model in json.loads((folder / "suite.json").read_text())["models"]]


def write_suite(folder, name, models, shape, suite, scaling):
    """Files that are there from an earlier run are kept."""
    for key, model in models.items():
        if not (folder / f"{key}.onnx").exists():
            torch.onnx.export(model.eval(), torch.zeros(shape), folder / f"{key}.onnx", dynamo=False)
    entries = [{"file": f"{key}.onnx", **scaling} for key in models]
    (folder / f"{name}.json").write_text(json.dumps({"format": 1, "task": "classify", "models": entries, **suite}))
    return folder / f"{name}.json", list(models.values())


def make_photo_model(name):
    """With random weights, and norms that are fitted to some inputs so that about half of the neurons fire."""
    torch.manual_seed(0)
    model = timm.create_model(name) if "patch" in name else torchvision.models.get_model(name)
    norms = [module for module in model.modules() if isinstance(module, nn.BatchNorm2d)]
    for norm in norms:
        norm.momentum = 1.0
    if norms:
        with torch.no_grad():
            model(torch.randn(4, 3, 224, 224))
    return model


def open_photos(folder, *names):
    suite = {"input": {"type": "image", "width": 224, "height": 224, "channels": 3}, "resize": "crop",
             "seeds": str(ROOT / "data/photos/seeds")}
    models = {name: make_photo_model(name) for name in names}
    return write_suite(folder, "-".join(names), models, (1, 3, 224, 224), suite, {"mean": [116], "std": [58]})


def open_android(folder):
    torch.manual_seed(0)
    models = {f"android-{a}-{b}": nn.Sequential(nn.Linear(DREBIN, a), nn.ReLU(), nn.Linear(a, b), nn.ReLU(), nn.Linear(b, 2))
              for a, b in [(200, 200), (50, 50), (200, 10)]}
    (folder / "words.txt").write_text("".join(f"permission::{i}\n" for i in range(DREBIN)))
    return write_suite(folder, "android", models, (1, DREBIN), {"input": {"type": "features", "vocabulary": "words.txt", "may_add": ["permission::"]}}, {})


PHOTO = (1, 3, 224, 224)

# Each has its input, the ratio that is required or else 0, and how to open it in a folder.
CASES = {
    "LeNet trio, batch 1": ((1, 1, 28, 28), 10, lambda folder: open_bundled("digits")),
    "LeNet trio, batch 256": ((256, 1, 28, 28), 3.5, lambda folder: open_bundled("digits")),
    "DAVE trio": ((1, 3, 100, 100), 2.5, lambda folder: open_bundled("driving")),
    "PDF trio": ((1, 135), 6, lambda folder: open_bundled("pdf")),
    "VGG-16": (PHOTO, 2.5, lambda folder: open_photos(folder, "vgg16")),
    "ResNet-50": (PHOTO, 1.4, lambda folder: open_photos(folder, "resnet50")),
    "ResNet-50 with ResNet-18": (PHOTO, 1.6, lambda folder: open_photos(folder, "resnet50", "resnet18")),
    "Android trio, full size": ((1, DREBIN), 3, open_android),
    "MobileNetV3": (PHOTO, 2.5, lambda folder: open_photos(folder, "mobilenet_v3_large")),
    "ViT-tiny": (PHOTO, 1.5, lambda folder: open_photos(folder, "vit_tiny_patch16_224")),
    "Swin-T": (PHOTO, 0, lambda folder: open_photos(folder, "swin_tiny_patch4_window7_224")),
    "ViT-B": (PHOTO, 0, lambda folder: open_photos(folder, "vit_base_patch16_224")),
}
