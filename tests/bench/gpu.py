"""Steps a second on the GPU, beside PyTorch: python gpu.py DIVERGE-CLI PHOTO-SUITE

PyTorch does less: one forward and one backward pass per model, with no coverage, constraint or verdict, and nothing
crosses the bus. It runs in float32 without TF32, eagerly and as a CUDA graph, in both memory orders, and the best counts.
"""
import importlib.util
import statistics
import sys
import time

import torch

from peers import make_lenets, time_diverge

torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def count_steps(step):
    start, steps = time.perf_counter(), 0
    while time.perf_counter() - start < 0.5:
        step()
        torch.cuda.synchronize()
        steps += 1
    return steps / (time.perf_counter() - start)


def time_pytorch(models, shape, order):
    models = [model.cuda().to(memory_format=order).eval().requires_grad_(False) for model in models]
    x = torch.rand(shape, device="cuda").to(memory_format=order).requires_grad_()

    def step():
        torch.autograd.grad(sum(model(x)[:, 3].sum() for model in models), x)

    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(5):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return shape[0] * max(count_steps(step), count_steps(graph.replay))


def compare(name, suite, models, shape, target):
    rounds = [(time_diverge(sys.argv[1], suite, "--batch", str(shape[0]), "--device", "cuda"),
               max(time_pytorch(models, shape, order) for order in (torch.contiguous_format, torch.channels_last)))
              for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*rounds))
    print(f"{name}, batch {shape[0]}: Diverge {ours:.0f} steps/s ({1000 * shape[0] / ours:.2f} ms), "
          f"PyTorch {torch.__version__} {theirs:.0f}: {ours / theirs:.2f} times; the target is {target}", flush=True)


compare("LeNet trio", "digits", make_lenets(), (1, 1, 28, 28), 3)
compare("LeNet trio", "digits", make_lenets(), (4096, 1, 28, 28), 2)
if importlib.util.find_spec("torchvision"):
    trio = [importlib.import_module("torchvision.models").get_model(name) for name in ("vgg16", "vgg19", "resnet50")]
    compare("Photo trio", sys.argv[2], trio, (1, 3, 224, 224), 1)
else:
    print("The photo trio needs torchvision.")
