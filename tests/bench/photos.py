"""Checks the photo recipes against torchvision and timm: python photos.py BUILD

The ResNets and ViT-tiny run on their downloaded weights and the bundled photos. The VGGs get random weights, saved under timm's names
and shapes. Outputs and gradients to the pixels are compared. Needs torch, torchvision, timm and
safetensors. Ends with status 1 if anything differs.
"""
import json
import pathlib
import subprocess
import sys
import tempfile

import numpy as np
import timm
import torch
import torchvision
from PIL import Image
from safetensors.torch import load_file, save_file

BUILD = pathlib.Path(sys.argv[1])
ROOT = pathlib.Path(__file__).resolve().parents[2]
MEAN, STD = np.float32([123.675, 116.28, 103.53]), np.float32([58.395, 57.12, 57.375])


def call(*words):
    return json.loads(subprocess.run([BUILD / "diverge-cli", *words, "--json"], check=True, capture_output=True).stdout)


def load_photo(path):
    image = Image.open(path).convert("RGB")
    side = min(image.size)
    left, top = (image.width - side) / 2, (image.height - side) / 2
    return np.float32(image.resize((224, 224), Image.BILINEAR, (left, top, left + side, top + side)))


def compare(name, model, weights, photos, mean=MEAN, std=STD):
    """Both sides get the same pixels. Decoders and scalers differ a little, so on the files only the class must match."""
    suite = json.loads((ROOT / "models/photos/suite.json").read_text())
    del suite["classes"], suite["seeds"]
    suite["models"] = [{**suite["models"][0], "file": str(weights), "architecture": name, "mean": mean.tolist(), "std": std.tolist()}]
    (WORK / "suite.json").write_text(json.dumps(suite))
    recipe = next(ROOT.glob(f"models/*/{name}.recipe.json"))
    outputs, gradients, from_files, same_class = [], [], [], True
    for path in photos:
        Image.fromarray(np.uint8(load_photo(path))).save(WORK / "photo.png")
        ours, from_file = [result["models"][0] for result in call("predict", WORK, WORK / "photo.png", path)["results"]]
        image = (load_photo(path) - mean) / std
        x = torch.from_numpy(image).requires_grad_()
        logits = model.eval()(x.permute(2, 0, 1)[None])[0]
        logits.max().backward()
        logits, gradient = logits.detach().numpy(), x.grad.numpy().ravel()
        done = subprocess.run([BUILD / "tests/bench_gradient", weights, "224x224x3", recipe], input=image.tobytes(),
                              check=True, capture_output=True)
        outputs.append(np.abs(ours["output"] - logits).max() / np.abs(logits).max())
        from_files.append(np.abs(from_file["output"] - logits).max() / np.abs(logits).max())
        same_class &= from_file["class"] == logits.argmax()
        gradients.append(np.median(np.abs(np.frombuffer(done.stdout, np.float32)[1000:] - gradient)) / np.abs(gradient).max())
    passed = max(outputs) <= 1e-3 and np.median(gradients) <= 1e-3 and same_class
    print(f"{name}: output {max(outputs):.1e}, gradient {np.median(gradients):.1e}, from the JPEG files {max(from_files):.1e}"
          + ("" if passed else " DIFFERS"), flush=True)
    return passed


def print_pattern(model, mean=MEAN, std=STD):
    pattern = (np.float32(np.arange(224 * 224 * 3) * 7 % 251).reshape(224, 224, 3) - mean) / std
    print("  First logits for the pattern of tests/suite/photos.c:", model(torch.from_numpy(pattern).permute(2, 0, 1)[None])[0, :3].tolist())


def save_as_timm(name, model):
    names = {"classifier.0": "pre_logits.fc1", "classifier.3": "pre_logits.fc2", "classifier.6": "head.fc"}
    shapes = {"pre_logits.fc1.weight": (4096, 512, 7, 7), "pre_logits.fc2.weight": (4096, 4096, 1, 1)}
    tensors = {}
    for key, tensor in model.state_dict().items():
        layer, part = key.rsplit(".", 1)
        key = f"{names.get(layer, layer)}.{part}"
        tensors[key] = tensor.reshape(shapes.get(key, tensor.shape))
    timm.create_model(name).load_state_dict(tensors)
    save_file(tensors, WORK / "weights.safetensors")
    return WORK / "weights.safetensors"


with tempfile.TemporaryDirectory() as folder:
    WORK = pathlib.Path(folder)
    photos = sorted((ROOT / "data/photos/seeds").iterdir())
    results = []
    for name, file in zip(["resnet18", "resnet50"], call("download", "photos")["downloads"][0]["files"]):
        model = getattr(torchvision.models, name)()
        model.load_state_dict(load_file(file["path"]))
        results.append(compare(name, model, file["path"], photos))
        print_pattern(model)
    weights, half = call("download", "photos-vit")["downloads"][0]["files"][1]["path"], np.float32([127.5] * 3)
    model = timm.create_model("vit_tiny_patch16_224")
    model.load_state_dict(load_file(weights))
    results.append(compare("vit-tiny", model, weights, photos, half, half))
    print_pattern(model, half, half)
    for name in ["vgg16", "vgg19"]:
        torch.manual_seed(0)
        model = getattr(torchvision.models, name)()
        for key, parameter in model.named_parameters():
            if key.endswith("bias"):
                torch.nn.init.normal_(parameter, std=0.05)
        results.append(compare(name, model, save_as_timm(name, model), photos[:3]))
sys.exit(not all(results))
