"""strategies.py CLI SUITE [PART...]: `nearest` beside Foolbox and the ascent, `cover`, `variety`, and their memory.

SUITE is the folder of a suite of ONNX LeNets that take pixels in 0..1, with the test digits as its seeds. Findings are
judged from their saved files, in PyTorch. The parts are foolbox, constraints, cover, variety, suites and memory.
It needs numpy, onnx, torch, foolbox, Pillow and GNU time.
"""
import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import foolbox
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from PIL import Image
from torch.nn import functional

CLI, SUITE = sys.argv[1:3]
DATA = Path(__file__).resolve().parents[2] / "data/mnist"
FIRST = 5000  # Nothing was tuned on the digits from here on
COUNT = 500
torch.set_num_threads(1)


class LeNet(torch.nn.Module):
    def __init__(self, path):
        super().__init__()
        self.graph = onnx.load(path).graph
        self.weights = {item.name: torch.tensor(numpy_helper.to_array(item)) for item in self.graph.initializer}
        self.nodes = [(node, {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute})
                      for node in self.graph.node if node.op_type != "Softmax"]

    def forward(self, x, layers=None):
        for node, options in self.nodes:
            weights = [self.weights[name] for name in node.input[1:]]
            x = {"Conv": lambda: functional.conv2d(x, *weights, padding=options["pads"][:2]),
                 "Relu": lambda: x.relu(),
                 "MaxPool": lambda: functional.max_pool2d(x, 2),
                 "Transpose": lambda: x.permute(options["perm"]),
                 "Flatten": lambda: x.flatten(1),
                 "Reshape": lambda: x.flatten(1),
                 "Gemm": lambda: functional.linear(x, weights[0] if options.get("transB") else weights[0].T, weights[1]),
                 }[node.op_type]()
            if layers is not None and node.op_type in ("Relu", "MaxPool"):
                layers.append(x)
        return x

    def measure(self, x, scaled):
        """Each input's neurons, by the manual's rule."""
        layers = []
        logits = self(x, layers)
        neurons = []
        for layer in layers + [logits, logits.softmax(1)]:
            layer = layer.reshape(*layer.shape[:2], -1)
            low, high = layer.amin((1, 2), keepdim=True), layer.amax((1, 2), keepdim=True)
            neurons.append(((layer - low) / (high - low).clamp_min(1e-30) if scaled else layer).mean(2))
        return torch.cat(neurons, 1)


MODELS = [LeNet(Path(SUITE) / model["file"]).eval() for model in json.loads((Path(SUITE) / "suite.json").read_text())["models"]]


def read_digits(name):
    return torch.tensor(np.frombuffer(gzip.open(DATA / f"{name}-images-idx3-ubyte.gz").read()[16:], np.uint8) / 255).float().view(-1, 1, 28, 28)


def answer(images):
    return torch.stack([model(images).argmax(1) for model in MODELS], 1)


def measure(images, scaled):
    return torch.cat([torch.cat([model.measure(part, scaled) for model in MODELS], 1) for part in images.split(500)])


def run(suite, *flags, pictures=True):
    """The totals with the peak `memory` in MB, the records, and the findings and their seeds as saved."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "run"
        done = subprocess.run(["/usr/bin/time", "-f", "%M", CLI, "run", suite, *map(str, flags), "--out", out, "--json"],
                              check=True, capture_output=True, text=True)
        totals = json.loads(done.stdout) | {"memory": int(done.stderr.split()[-1]) / 1000}
        records = [json.loads(line) for line in (out / "findings.jsonl").read_text().splitlines()]
        if not pictures:
            return totals, records
        found, seeds = (torch.tensor(np.stack([Image.open(out / record[key]) for record in records]) / 255).float()[:, None]
                        for key in ("file", "seed_file"))
    said = answer(found)
    assert (said != said[:, :1]).any(1).all()
    return totals, records, found, seeds


def size(change, norm=2):
    return change.flatten(1).norm(norm, 1)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def compare_with_foolbox():
    """Foolbox attacks each model by itself, and its best result counts, though it is not rounded to 8 bits."""
    seeds = read_digits("t10k")[FIRST:FIRST + COUNT]
    said = answer(seeds)
    agreed = (said == said[:, :1]).all(1)
    seeds, classes = seeds[agreed], said[agreed, 0]
    row("Search", "Found", "Median", "ms for a seed")
    for norm, order, unit, attack in [("l2", 2, 1, foolbox.attacks.DDNAttack(steps=100)),
                                      ("linf", np.inf, 255, foolbox.attacks.LInfFMNAttack(steps=100)),
                                      ("l0", 0, 1, foolbox.attacks.L0FMNAttack(steps=100))]:
        start = time.perf_counter()
        best = torch.full((len(seeds),), np.inf)
        for model in MODELS:
            peer = foolbox.PyTorchModel(model, bounds=(0, 1))
            results = [attack(peer, *batch, epsilons=None) for batch in zip(seeds.split(100), classes.split(100))]
            changed, succeeded = (torch.cat([result[i] for result in results]) for i in (0, 2))
            best = best.minimum(size(changed - seeds, order).where(succeeded, torch.tensor(np.inf)))
        seconds = time.perf_counter() - start
        row(type(attack).__name__, int(best.isfinite().sum()), f"{unit * best.median():.4g}", f"{1000 * seconds / len(seeds):.1f}")
        totals, _, found, starts = run(SUITE, "--strategy", "nearest", "--norm", norm, "--constraint", "free", "--from-seed", FIRST, "--first", COUNT, "--threads", 1)
        row(f"nearest, {norm}", len(found), f"{unit * size(found - starts, order).median():.4g}", f"{1000 * totals['seconds'] / len(seeds):.1f}")


def compare_constraints():
    row("Constraint", "Found by ascent", "By nearest", "Median L2 of ascent", "Of nearest", "Ratio")
    for constraint in "free", "occlusion", "dirt", "light", "camera", "warp":
        sizes = []
        for strategy in "ascent", "nearest":
            _, _, found, seeds = run(SUITE, "--strategy", strategy, "--constraint", constraint, "--from-seed", FIRST, "--first", COUNT)
            sizes.append(size(found - seeds))
        row(constraint, *map(len, sizes), *(f"{each.median():.2f}" for each in sizes), f"{sizes[1].median() / sizes[0].median():.2f}")


def compare_coverage():
    training = measure(read_digits("train"), False)
    low, high = training.amin(0), training.amax(0)

    def sections(images):
        places = (measure(images, False) - low) / (high - low)
        cells = (places * 10).floor().clamp_max(9).where((places >= 0) & (places <= 1), torch.tensor(-1.))
        return torch.stack([(cells == k).any(0) for k in range(10)])

    def corners(images):
        values = measure(images, False)
        return torch.stack([(values < low).any(0), (values > high).any(0)])

    row("Criterion", "ascent", "cover", "Its findings", "All test digits")
    for name, flags, cover in [("nc", ["--threshold", 0.75], lambda images: (measure(images, True) > 0.75).any(0)),
                               ("kmnc", [], sections), ("nbc", [], corners)]:
        common = ["--criterion", name, *flags, "--constraint", "free", "--max-l2", 3, "--from-seed", FIRST, "--first", 20]
        _, _, climbed, _ = run(SUITE, *common, "--cycles", 100)
        totals, _, found, seeds = run(SUITE, *common, "--strategy", "cover", "--passes", 1000)
        assert size(found - seeds).max() <= 3 + 1e-5 and totals["passes"] <= 20000
        shares = [f"{cover(images).float().mean():.1%}" for images in (climbed, found, read_digits("t10k"))]
        row(name, *shares[:2], len(found), shares[2])


def count_kinds():
    """A kind counts only if its model has left the seed's class, and no other has."""
    digits = read_digits("t10k")[FIRST:]
    said = answer(digits)
    chosen = torch.cat([digits[(said == digit).all(1)][:2] for digit in range(10)])
    row("Search", "Kinds, of 270", "Passes")
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/seeds.npy", (chosen[:, 0] * 255).round().byte().numpy())
        for flags in ["--strategy", "ascent", "--cycles", 100], ["--strategy", "variety", "--passes", 1000]:
            totals, _, found, seeds = run(SUITE, *flags, "--constraint", "free", "--max-l2", 3, "--seeds", f"{folder}/seeds.npy")
            assert size(found - seeds).max() <= 3 + 1e-5
            kinds = {(k, own, says) for own, classes in zip(answer(seeds)[:, 0].tolist(), answer(found).tolist())
                     for k, says in enumerate(classes) if says != own and classes.count(own) == len(classes) - 1}
            row(flags[1], len(kinds), totals["passes"])


def compare_suites():
    row("Suite", "Found by ascent", "By nearest", "Median L2 of ascent", "Of nearest", "Ratio")
    for suite, flags in [("fashion", ["--from-seed", 200, "--first", 200]), ("photos", []), ("photos", ["--constraint", "free"]),
                         ("driving", []), ("pdf", ["--first", 200]), ("android", ["--first", 200])]:
        sizes = [[record["distances"]["l2"] for record in run(suite, *flags, "--strategy", strategy, pictures=False)[1]]
                 for strategy in ("ascent", "nearest")]
        medians = [np.median(each) for each in sizes]
        row(" ".join(map(str, [suite, *flags])), *map(len, sizes), *(f"{each:.3g}" for each in medians), f"{medians[1] / medians[0]:.2f}")


def compare_memory():
    row("Strategy", "Seeds", "MB", "MB at ten times the seeds")
    for strategy, count in ("ascent", 1000), ("nearest", 1000), ("cover", 40), ("variety", 40):
        row(strategy, count, *(f"{run('digits', '--strategy', strategy, '--first', n, pictures=False)[0]['memory']:.0f}" for n in (count, 10 * count)))


PARTS = {"foolbox": compare_with_foolbox, "constraints": compare_constraints, "cover": compare_coverage,
         "variety": count_kinds, "suites": compare_suites, "memory": compare_memory}
for part in sys.argv[3:] or PARTS:
    PARTS[part]()
    print()
