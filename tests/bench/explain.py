"""Holds `diverge-cli explain` against PyTorch, on the LeNets, ResNet-18 and ViT-tiny: python explain.py BUILD

PyTorch takes the integrals by the midpoint rule, on more points. Ends with status 1 if a measure is farther off than its limit.
"""
import json
import os
import pathlib
import subprocess
import sys
import tempfile

import numpy as np
import safetensors.torch
import timm
import torch
from PIL import Image

from cases import open_bundled

CLI = pathlib.Path(sys.argv[1]).resolve() / "diverge-cli"
WEIGHTS = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")) / "diverge/photos"
LIMITS = {"Margins": 1e-3, "Sum": 0.03, "Attributions": 0.05, "Shares": 0.01, "Grad-CAM": 1e-3, "Layer's change": 1e-3}


def call(folder, *words):
    return json.loads(subprocess.run([CLI, *words, "--json"], cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


class Site:
    """Keeps a module's output at the last pass. Diverge reads a layer norm before its shift is added."""
    def __init__(self, module):
        self.shift = module.bias if isinstance(module, torch.nn.LayerNorm) else 0
        module.register_forward_hook(lambda module, inputs, output: setattr(self, "values", output))


def as_cells(values):
    """Positions × channels, without a class token."""
    return values[0].flatten(1).T if values.dim() == 4 else values[0, 1:] if values.dim() == 3 else values


def sum_channels(values):
    return (values[0].flatten(1).T if values.dim() == 4 else values.reshape(-1, values.shape[-1])).sum(0)


def get_looks(model, site, x):
    logits = model(x.clone().requires_grad_())
    gradient, = torch.autograd.grad(logits.max(), site.values)
    return ((as_cells(site.values) - site.shift) @ as_cells(gradient).mean(0)).relu().detach().numpy()


def integrate(model, site, seed, now, own, rival, points):
    attribution, conductance = 0, 0
    with torch.no_grad():
        model(seed)
    for i in range(points):
        before = site.values.detach()
        x = (seed + (now - seed) * (i + 0.5) / points).requires_grad_()
        logits = model(x)[0]
        slopes = torch.autograd.grad(logits[own] - logits[rival], (x, site.values))
        with torch.no_grad():
            model(seed + (now - seed) * (i + 1) / points)
        attribution += slopes[0] * (now - seed) / points
        conductance += sum_channels(slopes[1] * (site.values - before))
    return attribution[0].permute(1, 2, 0).numpy(), conductance.numpy()


def miss(ours, theirs):
    return np.linalg.norm(np.ravel(ours) - np.ravel(theirs)) / np.linalg.norm(theirs)


def measure(told, ours, attributed, pictures, case, points):
    model, mean, std, looking, carrier = case
    seed, now = ((picture - torch.tensor(mean).view(-1, 1, 1)) / torch.tensor(std).view(-1, 1, 1) for picture in pictures)
    looking, carrier = Site(looking), Site(carrier)
    own, rival = told["seed_class"], told["rival_class"]
    margins, layers = [], []
    for x in (seed, now):
        logits = model(x)[0]
        margins.append(float(logits[own] - logits[rival]))
        layers.append(carrier.values.numpy())
    change = margins[1] - margins[0]
    attribution, conductance = integrate(model, carrier, seed, now, own, rival, points)
    shares = conductance / change
    moved = next(layer["change"] for layer in ours["layers"] if layer["name"] == ours["neurons"][0]["layer"])
    return {
        "Margins": miss([ours["margin_before"], ours["margin_after"]], margins),
        "Sum": abs(attributed.sum() / change - 1),
        "Attributions": miss(attributed, attribution),
        "Shares": max(max(abs(neuron["share"] - shares[neuron["channel"]]), abs(neuron["share"] - best))
                      for neuron, best in zip(ours["neurons"], sorted(shares, reverse=True))),
        "Grad-CAM": max(miss(ours["grad_cam"][key], get_looks(model, looking, x)) for key, x in (("before", seed), ("after", now))),
        "Layer's change": abs(moved / miss(layers[1], layers[0]) - 1),
    }


def check(suite, constraint, cases, points):
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        call(folder, "run", suite, "--first", "1", "--constraint", constraint, "--preset", "confident", "--out", "run")
        finding = json.loads((folder / "run/findings.jsonl").read_text().splitlines()[0])
        told = call(folder, "explain", "run", "--id", finding["id"], "--out", "why")
        pictures = [torch.tensor(np.atleast_3d(np.array(Image.open(folder / "run" / finding[key])))).permute(2, 0, 1)[None].float()
                    for key in ("seed_file", "file")]
        for ours, attributed, case in zip(told["models"], np.load(folder / "why/attribution.npy"), cases(), strict=True):
            errors = measure(told, ours, attributed, pictures, case, points)
            print(f"| {ours['name']}, `{constraint}` | {ours['points']} | " + " | ".join(f"{errors[key]:.1e}" for key in LIMITS) + " |", flush=True)
            yield all(errors[key] <= limit for key, limit in LIMITS.items())


def list_lenets():
    for model in open_bundled("digits")[1]:
        rectifiers = [layer for layer in model if isinstance(layer, torch.nn.ReLU)]
        yield model.requires_grad_(False), [0.], [255.], rectifiers[1], rectifiers[-1]


def load(name):
    model = timm.create_model(name.split(".")[0])
    model.load_state_dict(safetensors.torch.load_file(WEIGHTS / f"{name}.safetensors"))
    return model.eval().requires_grad_(False)


def list_photo_models():
    resnet, vit = load("resnet18.a1_in1k"), load("vit_tiny_patch16_224.augreg_in21k_ft_in1k")
    yield resnet, [123.675, 116.28, 103.53], [58.395, 57.12, 57.375], resnet.layer4, resnet.layer4
    yield vit, [127.5], [127.5], vit.blocks[-1].norm1, vit.blocks[-2]


print("| Model | Points | " + " | ".join(LIMITS) + " |\n" + "|---" * (2 + len(LIMITS)) + "|")
sys.exit(not all([*check("digits", "occlusion", list_lenets, 1024), *check("digits", "free", list_lenets, 1024),
                  *check("photos-vit", "occlusion", list_photo_models, 160)]))
