"""Retrains torchvision's ResNet and MobileNets as PyTorch exports them: python imported.py BUILD

Each first learns two classes, light and dark, the wrong way round. Retraining must put that right, in ONNX Runtime the new file must
have the accuracy that Diverge reports, and no convolution may have changed. Ends with status 1 otherwise.
"""
import json
import pathlib
import subprocess
import sys
import tempfile
import warnings

import numpy as np
import onnx
import onnxruntime
import torch
import torchvision

CLI = pathlib.Path(sys.argv[1]).resolve() / "diverge-cli"
SIDE = 64


def call(folder, *words):
    return json.loads(subprocess.run([CLI, *words, "--json"], cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


def make_data(folder, name, count):
    labels = np.arange(count) % 2
    images = (np.random.rand(count, SIDE, SIDE, 3) * 120 + 100 * labels[:, None, None, None]).astype(np.uint8)
    np.save(folder / f"{name}.npy", images)
    np.save(folder / f"{name}-labels.npy", labels)
    return images.transpose(0, 3, 1, 2).astype(np.float32) / 255, labels


def list_convolutions(path):
    graph = onnx.load(path).graph
    weights = {node.input[1] for node in graph.node if node.op_type == "Conv"}
    return sorted(np.sort(onnx.numpy_helper.to_array(tensor).ravel()).tobytes() for tensor in graph.initializer if tensor.name in weights)


def check(family, folder):
    images, answers = make_data(folder, "train", 200)
    tests, labels = make_data(folder, "test", 60)
    model = torchvision.models.get_model(family, num_classes=2)
    optimizer = torch.optim.Adam(model.parameters())
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 0.5
    for _ in range(15):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(torch.from_numpy(images[:64])), torch.from_numpy(1 - answers[:64])).backward()
        optimizer.step()
    torch.onnx.export(model.eval(), torch.zeros(1, 3, SIDE, SIDE), folder / "model.onnx", dynamo=False)
    (folder / "suite.json").write_text(json.dumps({
        "format": 1, "input": {"type": "image", "width": SIDE, "height": SIDE, "channels": 3}, "models": [{"file": "model.onnx", "std": 255}],
        "seeds": {"path": "test.npy", "labels": "test-labels.npy"}, "training": {"path": "train.npy", "labels": "train-labels.npy"}}))
    call(folder, "run", ".", "--oracle", "seed", "--step", "30", "--first", "12", "--out", "found")
    scores = call(folder, "retrain", "found", "--out", "better", "--layers", "final", "--epochs", "20", "--repeats", "1", "--searched", "5",
                  "--learning-rate", "0.01")

    session = onnxruntime.InferenceSession(str(folder / "better/retrained.onnx"))
    accuracy = np.mean(session.run(None, {session.get_inputs()[0].name: tests})[0].reshape(-1, 2).argmax(1) == labels)
    before, after = scores["before"]["test"], scores["after"]["findings"]["test"]
    frozen = list_convolutions(folder / "model.onnx") == list_convolutions(folder / "better/retrained.onnx")
    print(f"{family}: {scores['layers_trained']} of {scores['layers']} layers, from {before:.0%} to {after:.0%}; "
          f"ONNX Runtime {accuracy:.0%}; convolutions {'unchanged' if frozen else 'CHANGED'}")
    return frozen and after > max(before, 0.9) and abs(accuracy - after) < 0.1


warnings.simplefilter("ignore")
torch.manual_seed(0)
np.random.seed(0)
results = []
for family in ("resnet18", "mobilenet_v2", "mobilenet_v3_small"):
    with tempfile.TemporaryDirectory() as name:
        results.append(check(family, pathlib.Path(name)))
sys.exit(not all(results))
