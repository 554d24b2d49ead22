"""Runs `diverge-cli compare` on the copies of copies.py, with the real ONNX Runtime: python compare.py BUILD [resnet] [COPY…] [FLAG…]

It needs onnx, onnxruntime and Pillow, and for ResNet-18 also PyTorch, timm and the weights of `photos`. The flags go to the command.
With DIVERGE_MEMORY set, it also measures the memory at ten times the seeds.
Ends with status 1 if a verdict is wrong, if too few seeds give a finding, or if a finding does not split the two files in ONNX Runtime.
"""
import gzip
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Callable

import numpy as np
import onnxruntime
from PIL import Image

import copies

ROOT = pathlib.Path(__file__).resolve().parents[2]
CLI = pathlib.Path(sys.argv[1]).resolve() / "diverge-cli"
VERDICTS = {"exact": "pass", "float16": "pass", "swapped": "fail", "noisy": "fail"}
QUANTISED = ["qdq-per-channel", "qoperator", "dynamic"]
KINDS = [*VERDICTS, *QUANTISED]
FLAGS = [word for word in sys.argv[2:] if word not in ["resnet", *KINDS]]
LEAST_FOUND = 0.85


@dataclass
class Subject:
    model: pathlib.Path
    pictures: list
    prepare: Callable  # From a picture to the model's input
    preprocessing: str
    faults: dict  # For copies.make
    noisy_layer: str


def open_lenet(folder):
    digits = np.frombuffer(gzip.open(ROOT / "data/mnist/t10k-images-idx3-ubyte.gz").read()[16:], np.uint8).reshape(-1, 28, 28)
    return Subject(ROOT / "models/digits/lenet5.onnx", list(digits[:100]), lambda pixels: pixels[None].astype(np.float32) / 255, "0..1",
                   {"classes": (3, 5), "layer": 2, "share": 0.2}, "dense1")


def open_resnet(folder):
    """The seeds are five crops of each bundled photo."""
    import safetensors.torch
    import timm
    import torch
    model = timm.create_model("resnet18").eval()
    cache = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache"))
    model.load_state_dict(safetensors.torch.load_file(cache / "diverge/photos/resnet18.a1_in1k.safetensors"))
    torch.onnx.export(model, torch.zeros(1, 3, 224, 224), folder / "resnet18.onnx", dynamo=False, opset_version=17)
    crops = [(0, 0, 1, 1), (0, 0, 0.85, 0.85), (0.15, 0, 1, 0.85), (0, 0.15, 0.85, 1), (0.15, 0.15, 1, 1)]
    photos = [Image.open(path).convert("RGB") for path in sorted((ROOT / "data/photos/seeds").rglob("*.*"))]
    pictures = [np.asarray(photo.crop(tuple(np.multiply(crop, photo.size * 2))).resize((224, 224))) for photo in photos for crop in crops]
    return Subject(folder / "resnet18.onnx", pictures,
                   lambda pixels: ((pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(2, 0, 1).astype(np.float32),
                   "imagenet", {"classes": (285, 1), "layer": 8, "share": 0.04}, "layer2.1.conv1")


def classify(model, subject, pictures):
    session = onnxruntime.InferenceSession(model)
    return np.array([session.run(None, {session.get_inputs()[0].name: subject.prepare(pixels)[None]})[0].argmax() for pixels in pictures])


def call(*words):
    with subprocess.Popen([CLI, "compare", *map(str, words), "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          env=os.environ | {"DIVERGE_PYTHON": sys.executable}) as process:
        return json.loads(process.stdout.read())


def check(subject, folder, kind):
    copy = copies.make(subject.model, folder, kind, [subject.prepare(pixels) for pixels in subject.pictures], **subject.faults)
    agree = classify(subject.model, subject, subject.pictures) == classify(copy, subject, subject.pictures)
    np.save(folder / "seeds.npy", [pixels for pixels, agrees in zip(subject.pictures, agree) if agrees or kind != "noisy"])
    result = call(subject.model, copy, "--seeds", folder / "seeds.npy", "--preprocessing", subject.preprocessing, "--out", folder / kind,
                  *(["--runtime", "onnxruntime"] if kind in QUANTISED else []), *FLAGS)
    found = [np.asarray(Image.open(folder / kind / json.loads(line)["file"])) for line in open(folder / kind / "findings.jsonl")]
    split = int((classify(subject.model, subject, found) != classify(copy, subject, found)).sum())
    print(f"| `{kind}` | {result['searched']} of {result['seeds']} | {result['found']} | {split} | {result['median_depth']:.2f} | {result['deep']} "
          f"| {result['first_departure'] or '–'} | {result['verdict']} |", flush=True)
    if kind in QUANTISED:
        return split == result["found"] >= LEAST_FOUND * result["searched"]
    return result["verdict"] == VERDICTS[kind] and (kind != "noisy" or result["first_departure"] == subject.noisy_layer)


def measure_memory(folder, seeds):
    """In megabytes. It is read from the process itself, since a child's own figure would begin with the memory of this one."""
    words = [ROOT / "models/digits/lenet5.onnx", "--seeds", ROOT / "data/mnist/t10k-images-idx3-ubyte.gz", "--first", seeds,
             "--passes", 60, "--out", folder / f"memory-{seeds}"]
    peak = 0
    with subprocess.Popen([CLI, "compare", *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            lines = pathlib.Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
            time.sleep(0.005)
    return peak * 1024 / 1e6


with tempfile.TemporaryDirectory() as name:
    work = pathlib.Path(name)
    chosen = (open_resnet if "resnet" in sys.argv else open_lenet)(work)
    print(f"ONNX Runtime {onnxruntime.__version__}\n\n| Copy | Agree | Findings | Split in ONNX Runtime | Median depth | Deep | First departure | Verdict |")
    print("|---" * 8 + "|")
    passed = [check(chosen, work, kind) for kind in [word for word in sys.argv if word in KINDS] or KINDS]
    if os.environ.get("DIVERGE_MEMORY"):
        print(f"\nPeak memory: {measure_memory(work, 1000):.0f} MB for 1,000 seeds, and {measure_memory(work, 10000):.0f} MB for 10,000.")
sys.exit(0 if all(passed) else 1)
