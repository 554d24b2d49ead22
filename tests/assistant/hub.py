"""Checks Diverge's reading of Hugging Face folders, and its resizes, against timm, transformers and PyTorch.

python tests/assistant/hub.py build/diverge-cli [FOLDER ...]

Any FOLDERs hold real models. They are put into one suite, and compared with their own libraries on the bundled photos.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from onnx import TensorProto, helper, save
from PIL import Image

CLI = sys.argv[1]
PHOTOS = sorted((Path(__file__).parents[2] / "data/photos/seeds").glob("*.jpg"))
PROCESSORS = "ViT Siglip Segformer DeiT Beit ConvNext MobileNetV1 MobileNetV2 Bit CLIP MobileViT Levit PoolFormer".split()
CHANGES = {"MobileViT": [{"size": 288}], "ConvNext": [{}, {"size": 224, "resample": 3}]}
TIMM = [("bicubic", 0.95, "center"), ("bilinear", 0.875, "center"), ("bicubic", 1.0, "squash"), ("lanczos", 0.9, "squash")]


def call(*words):
    return json.loads(subprocess.run([CLI, *map(str, words), "--json"], check=True, stdout=subprocess.PIPE).stdout)


def predict(suite, *pictures):
    """The outputs, by picture and model."""
    return np.array([[model["output"] for model in result["models"]] for result in call("predict", suite, *pictures)["results"]])


def write_identity(path, height="height", width="width"):
    """A model whose output is every 43rd value of its input."""
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 3, height, width])
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, "values"])
    limits = [helper.make_tensor(name, TensorProto.INT64, [1], [value])
              for name, value in {"start": 0, "end": 2**30, "axis": 1, "step": 43}.items()]
    nodes = [helper.make_node("Flatten", ["x"], ["flat"]),
             helper.make_node("Slice", ["flat", "start", "end", "axis", "step"], ["y"])]
    graph = helper.make_graph(nodes, "identity", [x], [y], limits)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)


def make_suite(work, *folders):
    call("suite", *folders, "--out", work / "suite.json", "--replace")
    return work / "suite.json"


def check_pixels(work, name, files, transform):
    """The mean difference in grey levels, on wide and tall pictures, whose margins round in different ways."""
    folder = work / name.replace(" ", "")
    folder.mkdir(exist_ok=True)
    write_identity(folder / "model.onnx")
    for file, contents in files.items():
        (folder / file).write_text(json.dumps(contents))
    suite = make_suite(work, folder)
    std = np.mean(json.loads(suite.read_text())["models"][0]["std"])
    worst = 0
    for size in (640, 480), (400, 600), (512, 342):
        picture = Image.open(PHOTOS[0]).resize(size)
        picture.save(work / "picture.png")
        ours = predict(suite, work / "picture.png")[0, 0]
        worst = max(worst, std * np.abs(ours - np.asarray(transform(picture)).ravel()[::43]).mean())
    print(f"{name}: {worst:.4f} grey levels")
    return worst < 0.1


def check_resize(work, side, own, interpolation):
    write_identity(work / "identity.onnx", own, own)
    pixels = np.random.default_rng(0).integers(0, 256, (side, side, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(work / "noise.png")
    model = {"file": "identity.onnx", "interpolation": interpolation}
    shape = {"type": "image", "width": side, "height": side, "channels": 3}
    (work / "resize.json").write_text(json.dumps({"format": 1, "input": shape, "models": [model]}))
    x = torch.tensor(pixels).permute(2, 0, 1)[None].double()
    expected = torch.nn.functional.interpolate(x, (own, own), mode=interpolation, antialias=True)
    worst = np.abs(predict(work / "resize.json", work / "noise.png")[0, 0] - expected.numpy().ravel()[::43]).max()
    print(f"{interpolation} from {side} to {own}: {worst:.1e} grey levels")
    return worst < 1e-3


def load_real(folder):
    if "pretrained_cfg" in json.loads((folder / "config.json").read_text()):
        model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
        transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
        return lambda picture: model(transform(picture)[None])[0]
    model = transformers.AutoModelForImageClassification.from_pretrained(folder).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(folder, use_fast=False)
    return lambda picture: model(**processor(picture, return_tensors="pt")).logits[0]


def report_real(work, folders):
    suite = make_suite(work, *folders)
    ours = predict(suite, *PHOTOS)
    for k, folder in enumerate(folders):
        model = load_real(folder)
        with torch.no_grad():
            theirs = torch.stack([model(Image.open(photo).convert("RGB")) for photo in PHOTOS]).softmax(1)
        own = torch.tensor(ours[:, k]).softmax(1)
        same = (own.argmax(1) == theirs.argmax(1)).sum()
        print(f"{folder.name}, one of {len(folders)}: {same} of {len(PHOTOS)} answers alike, "
              f"probabilities within {(own - theirs).abs().max():.4f}")


def main(work):
    passed = [check_resize(work, side, own, interpolation) for side, own in [(299, 224), (224, 299), (224, 32)]
              for interpolation in ("bilinear", "bicubic")]
    for interpolation, share, mode in TIMM:
        given = {"input_size": [3, 224, 224], "interpolation": interpolation, "crop_pct": share, "crop_mode": mode,
                 "mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
        config = {"architecture": "identity", "num_classes": 3501, "pretrained_cfg": given}
        passed.append(check_pixels(work, f"timm {interpolation} {share} {mode}", {"config.json": config},
                                   timm.data.create_transform(**given)))
    for name in PROCESSORS:
        for changes in CHANGES.get(name, [{}]):
            processor = getattr(transformers, name + "ImageProcessor")(**changes)
            for form, given in ("defaults", changes), ("saved", processor.to_dict()):
                files = {"config.json": {},
                         "preprocessor_config.json": {**given, "image_processor_type": name + "ImageProcessor"}}
                passed.append(check_pixels(work, f"{name} {changes.get('size', '')} {form}", files,
                                           lambda picture: processor(picture)["pixel_values"][0]))
    folders = [Path(folder).absolute() for folder in sys.argv[2:]]
    for group in [[folder] for folder in folders] + [folders] * (len(folders) > 1):
        report_real(work, group)
    return all(passed)


with tempfile.TemporaryDirectory() as temporary:
    sys.exit(not main(Path(temporary)))
