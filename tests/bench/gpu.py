"""Steps a second on the GPU, beside PyTorch: python gpu.py DIVERGE-CLI PHOTO-SUITE [DEVICE]

PyTorch does less: one forward and one backward pass per model, with no coverage, constraint or verdict, and nothing
crosses the bus. It runs eagerly and as a CUDA graph, in both memory orders, and the best counts. It is timed in plain
float32, as Diverge computes, and again with TF32 allowed for convolutions and products.

The device `cpu` is for trying this script where there is no card.
"""
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

import torch
import torchvision

from peers import make_lenets, time_diverge

PROGRAM, PHOTO_SUITE, DEVICE = (*sys.argv[1:], "cuda")[:3]
PHOTO = (1, 3, 224, 224)
torch.backends.cudnn.benchmark = True


def count_steps(step):
    start, steps = time.perf_counter(), 0
    while time.perf_counter() - start < 0.5:
        step()
        getattr(torch, DEVICE).synchronize()
        steps += 1
    return steps / (time.perf_counter() - start)


def capture(step):
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(5):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def time_order(models, shape, order):
    models = [model.to(DEVICE, memory_format=order).eval().requires_grad_(False) for model in models]
    x = torch.rand(shape, device=DEVICE).to(memory_format=order).requires_grad_()

    def step():
        torch.autograd.grad(sum(model(x)[:, 3].sum() for model in models), x)

    step()
    ways = [step, capture(step)] if DEVICE == "cuda" else [step]
    return shape[0] * max(map(count_steps, ways))


def time_pytorch(models, shape, tf32):
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = tf32
    return max(time_order(models, shape, order) for order in (torch.contiguous_format, torch.channels_last))


def time_ours(suite, batch):
    """Not a number if Diverge refuses the suite. It has then said why."""
    try:
        return time_diverge(PROGRAM, suite, "--batch", str(batch), "--device", DEVICE, "--seconds", "1")
    except subprocess.CalledProcessError:
        return float("nan")


def compare(name, suite, models, shape):
    """Prints the medians of three rounds, and says whether Diverge ran."""
    rounds = [(time_ours(suite, shape[0]), time_pytorch(models, shape, False), time_pytorch(models, shape, True))
              for _ in range(3)]
    ours, exact, tf32 = map(statistics.median, zip(*rounds))
    print(f"{name}, batch {shape[0]}, in steps a second: PyTorch {exact:.0f}, and {tf32:.0f} with TF32; " + (
        f"Diverge {ours:.0f}, which is {ours / exact:.2f} and {ours / tf32:.2f} times as many" if ours > 0
        else "Diverge does not run it"), flush=True)
    return ours > 0


def write_suite(folder, model):
    torch.onnx.export(model.eval(), torch.zeros(PHOTO), folder / "model.onnx", dynamo=False)
    (folder / "suite.json").write_text(json.dumps({
        "format": 1, "task": "classify", "models": [{"file": "model.onnx", "mean": [116], "std": [58]}],
        "input": {"type": "image", "width": 224, "height": 224, "channels": 3}}))
    return folder


print(f"PyTorch {torch.__version__} on {DEVICE}")
trio = [torchvision.models.get_model(name) for name in ("vgg16", "vgg19", "resnet50")]
ran = [compare("LeNet trio", "digits", make_lenets(), (1, 1, 28, 28)),
       compare("LeNet trio", "digits", make_lenets(), (4096, 1, 28, 28)),
       compare("Photo trio", PHOTO_SUITE, trio, PHOTO)]

with tempfile.TemporaryDirectory() as scratch:
    vit = torchvision.models.VisionTransformer(224, 16, num_layers=12, num_heads=3, hidden_dim=192, mlp_dim=768)
    torch.nn.init.normal_(vit.heads.head.weight, std=0.02)
    ran.append(compare("ViT-tiny", write_suite(pathlib.Path(scratch), vit), [vit], PHOTO))
sys.exit(not all(ran))
