"""A step on one thread, beside PyTorch on the same models: python steps.py BUILD FOLDER [WORD...]

FOLDER keeps the large models, 2 GB, from run to run. Words choose among the cases.

PyTorch does less: one forward and one backward pass per model, with no coverage, constraint or verdict. It runs in each of the
ways that might be its fastest, and the best of them then takes turns with Diverge. Diverge gets `--score logit`, under which
no model is spared its backward pass. Ends with status 1 if a median misses its required ratio.
"""
import copy
import pathlib
import statistics
import subprocess
import sys
import time
import warnings

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from cases import CASES
from peers import time_diverge

BUILD, FOLDER = map(pathlib.Path, sys.argv[1:3])
TURNS = 7


def count_steps(step, seconds):
    start, steps = time.perf_counter(), 0
    while steps == 0 or time.perf_counter() - start < seconds:
        step()
        steps += 1
    return steps / (time.perf_counter() - start)


def by_autograd(models, x, onednn):
    x = x.clone().requires_grad_()
    seeds = [torch.zeros_like(model(x)).index_fill_(1, torch.tensor(0), 1) for model in models]

    def step():
        torch._C._set_mkldnn_enabled(onednn)
        torch.autograd.grad([model(x) for model in models], x, seeds)
    return step


def by_hand(models, x):
    chains = [[(layer.weight.data, layer.bias.data) for layer in model if isinstance(layer, nn.Linear)] for model in models]
    x = x[0]

    @torch.inference_mode()
    def step():
        total = torch.zeros_like(x)
        for chain in chains:
            values = [x]
            for weight, bias in chain[:-1]:
                values.append(torch.addmv(bias, weight, values[-1]).relu_())
            torch.addmv(chain[-1][1], chain[-1][0], values[-1])
            gradient = chain[-1][0][0]
            for (weight, _), value in zip(chain[-2::-1], values[::-1]):
                gradient = torch.ops.aten.threshold_backward.default(gradient, value, 0) @ weight
            total += gradient
    return step


def list_ways(models, x, is_large):
    if x.dim() == 2:
        yield "written out", by_hand(models, x)
    for order in (torch.contiguous_format, torch.channels_last)[:x.dim() // 2]:
        eager = [copy.deepcopy(model).to(memory_format=order) for model in models] if x.dim() == 4 else models
        for form, ready in (("eager", eager), ("frozen", [torch.jit.freeze(torch.jit.script(model)) for model in eager])):
            for onednn in (True,) if is_large else (True, False):
                name = form + ", channels-last" * (order == torch.channels_last) + ", no oneDNN" * (not onednn)
                yield name, by_autograd(ready, x.contiguous(memory_format=order), onednn)


def try_way(way):
    """The best of several tries, so that a busy moment does not rule out PyTorch's fastest way."""
    for _ in range(3):
        way[1]()
    return max(count_steps(way[1], 0.3) for _ in range(4))


def compare(name, shape, required, open_suite):
    suite, models = open_suite(FOLDER)
    models = [model.eval().requires_grad_(False) for model in models]
    x = torch.rand(shape)
    with FlopCounterMode(display=False) as counter:
        [model(x) for model in models]
    flops = 2 * counter.get_total_flops()
    way, step = max(list_ways(models, x, flops > 1e9), key=try_way)

    words = [suite, "--batch", str(shape[0]), "--threads", "1", "--device", "cpu", "--score", "logit", "--seconds", "1"]
    turns = [(shape[0] / time_diverge(BUILD / "diverge-cli", *words), 1 / count_steps(step, 1)) for _ in range(TURNS)]
    ours, theirs = map(statistics.median, zip(*turns))
    ratios = sorted(b / a for a, b in turns)
    print(f"| {name} | {1000 * ours:.3g} | {1000 * theirs:.3g}, {way} | {statistics.median(ratios):.1f} "
          f"({ratios[0]:.1f}–{ratios[-1]:.1f}) | {required} | {flops / ours / PEAK / 1e9:.0%} |", flush=True)
    return statistics.median(ratios) >= required


warnings.simplefilter("ignore")
torch.set_num_threads(1)
torch.set_flush_denormal(True)
FOLDER.mkdir(exist_ok=True)
PEAK = float(subprocess.run(BUILD / "tests/bench_peak", check=True, capture_output=True).stdout)
print(f"PyTorch {torch.__version__}; a core's peak is {PEAK} GFLOP/s.\n")
print("| One step | Diverge, ms | PyTorch at its best, ms | Ratio | Required | Share of the peak |\n" + "|---" * 6 + "|")
sys.exit(not all([compare(name, *case) for name, case in CASES.items() if len(sys.argv) == 3 or any(word in name for word in sys.argv[3:])]))
