"""What the benchmarks beside PyTorch share."""
import json
import subprocess

from torch import nn


def make_lenet(first, second, *dense):
    layers = [nn.Conv2d(1, first, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2),
              nn.Conv2d(first, second, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()]
    width = second * 49
    for units in dense:
        layers += [nn.Linear(width, units), nn.ReLU()]
        width = units
    return nn.Sequential(*layers, nn.Linear(width, 10)).eval().requires_grad_(False)


def make_lenets():
    return [make_lenet(4, 12), make_lenet(6, 16, 84), make_lenet(6, 16, 120, 84)]


def time_diverge(program, *words):
    done = subprocess.run([program, "bench", *words, "--json"], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)["steps_per_second"]
