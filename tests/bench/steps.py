"""Steps a second on the LeNet trio at batch 1 on one thread, beside PyTorch: python steps.py DIVERGE-CLI

PyTorch does less: one forward and one backward pass per model, with no coverage, constraint or verdict.
It runs in each of the ways that might be its fastest, and the best counts. The two take turns, five times.
"""
import statistics
import sys
import time

import torch

from peers import make_lenets, time_diverge


def time_pytorch(models):
    x = torch.rand(1, 1, 28, 28, requires_grad=True)

    def step():
        torch.autograd.grad(sum(model(x)[0, 3] for model in models), x)

    for _ in range(50):
        step()
    start = time.perf_counter()
    for _ in range(500):
        step()
    return 500 / (time.perf_counter() - start)


def time_best_pytorch():
    rates = []
    for onednn in (False, True):
        torch.backends.mkldnn.enabled = onednn
        eager = make_lenets()
        rates += [time_pytorch(eager), time_pytorch([torch.jit.freeze(torch.jit.script(model)) for model in eager])]
    return max(rates)


def time_ours():
    return time_diverge(sys.argv[1], "digits", "--batch", "1", "--threads", "1", "--device", "cpu")


torch.set_num_threads(1)
ours, theirs = map(statistics.median, zip(*[(time_ours(), time_best_pytorch()) for _ in range(5)]))
print(f"Diverge {ours:.0f} steps/s, PyTorch {torch.__version__} {theirs:.0f} steps/s: {ours / theirs:.1f} times")
