"""Checks the ONNX reader and writer on random PyTorch models: python pytorch_models.py DIVERGE-CLI [COUNT [FOLDER]]

Each model must give PyTorch's output, or be refused with a message that names a node. The twins of each that is read must pass ONNX's
checker, and answer in ONNX Runtime as they do in Diverge. Ends with status 1 otherwise. The models are kept in FOLDER, and used again.

Needs numpy, torch, onnx, onnxscript and onnxruntime.
"""
import collections
import json
import logging
import pathlib
import random
import re
import subprocess
import sys
import tempfile
import warnings

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn
from torch.ao import quantization
from torch.nn import functional as F

TOLERANCE = 1e-4  # Of the largest output
N_IMAGES = 3
pick = lambda *choices: random.choice(choices)


class Apply(nn.Module):
    """A function of the input and of some modules."""

    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x):
        return self.function(x, *self.parts)


def make_conv(c):
    stride = pick(1, 1, 2, (1, 2))
    groups = pick(1, 1, c)
    return nn.Conv2d(c, groups * pick(1, 2) if groups > 1 else pick(2, 4, 6, 9), pick(1, 2, 3, (1, 3)), stride,
                     pick(0, 1, (2, 0), "same" if stride == 1 else 1), pick(1, 1, 2), groups, pick(True, False),
                     pick("zeros", "zeros", "reflect", "replicate", "circular"))


def make_pool(c):
    size, stride, rounds_up = pick(2, 3, (3, 2)), pick(1, 2, 3), pick(False, True)
    return pick(nn.MaxPool2d(size, stride, pick(0, 1), pick(1, 2), ceil_mode=rounds_up),
                nn.MaxPool2d(size, stride, pick(0, 1), ceil_mode=True),
                nn.AvgPool2d(size, stride, pick(0, 1), rounds_up, pick(True, False)),
                nn.AvgPool2d(size, stride, 1, True, pick(True, False)), nn.AdaptiveAvgPool2d(pick(1, 2, 3)), nn.LPPool2d(2, 2))


def make_norm(c):
    return pick(nn.BatchNorm2d(c), nn.BatchNorm2d(c, affine=False), nn.GroupNorm(pick(1, c), c, eps=0.01),
                nn.InstanceNorm2d(c, eps=0.01, affine=True), nn.LocalResponseNorm(pick(2, 3), 0.5), Apply(lambda x: F.normalize(x, eps=0.1)),
                Apply(lambda x, norm: norm(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2), pick(nn.LayerNorm, nn.RMSNorm)(c, eps=0.01)))


def make_activation(c):
    return pick(nn.ReLU(), nn.ReLU6(), nn.LeakyReLU(0.2), nn.PReLU(pick(1, c)), nn.ELU(0.7), nn.CELU(0.6), nn.SELU(), nn.GELU(), nn.GELU("tanh"),
                nn.SiLU(), nn.Mish(), nn.Hardswish(), nn.Hardsigmoid(), nn.Hardtanh(-0.3, 0.4), nn.Tanh(), nn.Sigmoid(), nn.Softsign(),
                nn.Softplus(), nn.Softplus(2), nn.LogSigmoid(), nn.Tanhshrink(), nn.Softshrink(0.1), nn.Hardshrink(0.1),
                nn.Threshold(0.1, -0.5), nn.Softmax(pick(1, 2, 3)), nn.RReLU(), nn.Dropout2d())


def make_choice(c):
    return Apply(pick(lambda x: torch.where(x > 0, x, 0.1 * x), lambda x: torch.where(x > 0.05, x.log(), x),
                      lambda x: x.masked_fill(x < x.mean(1, keepdim=True) - 0.01, 0.5), lambda x: x * (x >= 0.1),
                      lambda x: torch.where((x > -0.1) & ~(x > 0.2), x, -x), lambda x: x + ((x <= -0.1) | (x > 0.3)).float(),
                      lambda x: x.masked_fill(x < x.amax(1, keepdim=True) - 0.2, -torch.inf).softmax(1),
                      lambda x: torch.nan_to_num(x.sqrt(), 0.25), lambda x: x.sign() * x.abs().add(1).log(),
                      lambda x: x * (x > 0.02).sum(1, keepdim=True), lambda x: torch.where(torch.arange(x.shape[3]) % 2 == 0, x, 1.0),
                      lambda x: x.clamp(min=-0.2), lambda x: torch.maximum(x, 1 - x), lambda x: (3 * x).floor(), lambda x: (3 * x).int() + x))


def make_move(c):
    return pick(Apply(lambda x: x.flip(3)), Apply(lambda x: x.transpose(2, 3)), Apply(lambda x: x[:, :, 1:, ::2]), Apply(lambda x: x.roll(1, 2)),
                Apply(lambda x: torch.cat(x.chunk(2, 1)[::-1], 1)), Apply(lambda x: x.repeat(1, 2, 1, 1)), nn.ChannelShuffle(2), nn.GLU(1),
                Apply(lambda x: torch.cat([x, torch.ones_like(x[:, :1])], 1)), nn.ConstantPad2d((1, 0, -1, 2), 0.3), nn.ReflectionPad2d(1),
                nn.PixelShuffle(2), nn.PixelUnshuffle(2), nn.Upsample(scale_factor=2), nn.ConvTranspose2d(c, 3, 2, 2))


def make_branches(c):
    conv = nn.Conv2d(c, c, 3, padding=1)
    return pick(Apply(lambda x, f: x + f(x).relu(), conv), Apply(lambda x, f: torch.cat([x, f(x)], 1), conv), Apply(lambda x, f: f(f(x).tanh()), conv),
                Apply(lambda x, f: x * f(x.mean((2, 3))).sigmoid()[:, :, None, None], nn.Linear(c, c)),
                Apply(lambda x, f: f(x.flatten(2)).reshape(x.shape), nn.Conv1d(c, c, 3, padding=1)),
                Apply(lambda x: (x - x.mean((2, 3), keepdim=True)) / (x.var((2, 3), keepdim=True, unbiased=False) + 0.1).sqrt()))


def make_head(x):
    """Returns the layers, and whether their output is a distribution."""
    pool = pick(nn.Flatten(), Apply(lambda x: x.reshape(x.size(0), -1)), Apply(lambda x: x.mean((2, 3))), Apply(lambda x: x.amax((2, 3))))
    dense = lambda: nn.Linear(pool(x).shape[1], 5)
    last, is_distribution = pick(
        (dense(), False), (dense(), False), (nn.Sequential(dense(), nn.ReLU()), False), (nn.Sequential(dense(), nn.Softmax(1)), True),
        (Apply(lambda x, f, g: 0.3 * f(x).softmax(1) + 0.7 * g(x).softmax(1), dense(), dense()), True),
        (Apply(lambda x, f: F.normalize(f(x).sigmoid(), 1), dense()), True), (Apply(lambda x, f: f(x).log_softmax(1).exp(), dense()), True),
        (Apply(lambda x, f: (f(x).argmax(1), f(x)), dense()), False))
    return [pool, last], is_distribution


def make_model(x):
    layers = []
    for make in [make_conv] + random.choices([make_conv, make_pool, make_norm, make_activation, make_choice, make_move, make_branches], k=pick(3, 4, 5)):
        layer = make(x.shape[1]).eval()
        for name, values in layer.state_dict().items():
            if values.ndim == 1:
                values.uniform_(0.2 if name.endswith(("weight", "var")) else -0.3, 0.7)
        try:
            y = layer(x)
        except (RuntimeError, ValueError):
            continue  # It does not fit this shape
        if y.numel() > 0 and y.isfinite().all():
            layers, x = layers + [layer], y
    head, is_distribution = make_head(x)
    return nn.Sequential(*layers, *head).eval(), is_distribution


def make_quantised(x):
    """As PyTorch's own quantisation leaves it."""
    stem = [nn.Conv2d(x.shape[1], 4, 3, pick(1, 2)), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()]
    model = nn.Sequential(quantization.QuantStub(), *stem, nn.Linear(nn.Sequential(*stem)(x).shape[1], 5), quantization.DeQuantStub()).eval()
    torch.backends.quantized.engine = "qnnpack"
    model.qconfig = quantization.get_default_qconfig("qnnpack")
    prepared = quantization.prepare(model)
    prepared(x)
    return quantization.convert(prepared), False


def export(seed, folder):
    """Odd seeds take the default exporter, and even ones the older, TorchScript exporter."""
    random.seed(seed)
    torch.manual_seed(seed)
    images = torch.randint(256, (N_IMAGES, pick(8, 9, 12), pick(8, 10, 11), pick(1, 3)), dtype=torch.uint8)
    x = images.permute(0, 3, 1, 2).contiguous() / 255
    is_quantised = seed % 20 == 0
    model, is_distribution = (make_quantised if is_quantised else make_model)(x)
    output = model(x)
    options = {"opset_version": pick(18, 20, 23)} if seed % 2 else pick(
        {"opset_version": 13}, {"opset_version": 17, "dynamic_axes": {"x": [0]}}, {"opset_version": 20},
        {"opset_version": 17, "export_modules_as_functions": not is_quantised})
    facts = {"output": (output[1] if isinstance(output, tuple) else output).tolist(), "is_distribution": is_distribution,
             "step": float(model[-2].scale) if is_quantised else 0, "model": str(model)}
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "images.npy", images)
    try:
        torch.onnx.export(model, (x[:1],), folder / "model.onnx", input_names=["x"], dynamo=seed % 2 == 1, verbose=False, **options)
    except Exception as error:  # The exporters raise errors of many kinds
        facts["unexported"] = str(error)
    if seed % 3 == 0 and "unexported" not in facts:
        saved = onnx.load(folder / "model.onnx")
        nodes = random.sample(list(saved.graph.node), len(saved.graph.node))
        del saved.graph.node[:]
        saved.graph.node.extend(nodes)
        onnx.save(saved, folder / "model.onnx")
    (folder / "facts.json").write_text(json.dumps(facts))


def write_pooling(seed, folder):
    """PyTorch cannot write every pooling and norm that ONNX has. These have no expected output, and serve to check twins."""
    random.seed(seed)
    sizes, dilations = [pick(2, 3), pick(1, 2, 3)], [pick(1, 2, 3), pick(1, 2)]
    pads = [random.randrange((size - 1) * dilation + 1) for size, dilation in 2 * list(zip(sizes, dilations))]
    window = f"kernel_shape={sizes}, dilations={dilations}, strides={[pick(1, 2, 3), pick(1, 2)]}, pads={pads}, ceil_mode={pick(0, 1)}"
    pool = pick(f"MaxPool<{window}>", f"AveragePool<{window}>", f"AveragePool<{window}, count_include_pad=1>")
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "images.npy", np.random.default_rng(seed).integers(0, 256, (N_IMAGES, 9, 8, 3), np.uint8))
    onnx.save(onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["": 19]> pooling (float[1, 3, 9, 8] x) => (float[1, N] y) {{
        n = LRN<size={pick(1, 2, 3, 4)}, alpha=0.5>(x)  m = Neg(n)  p = {pool}(m)  y = Flatten(p) }}"""), folder / "model.onnx")
    (folder / "facts.json").write_text(json.dumps({"is_distribution": False, "step": 0, "model": pool}))


def cli(*words):
    return subprocess.run([sys.argv[1], *map(str, words), "--json"], capture_output=True, text=True)


def run_onnx(path, x):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(str(path), options)
    return session.run(None, {session.get_inputs()[0].name: x})[-1]


def measure(actual, expected):
    difference = np.abs(np.array(actual, float) - expected).max() / max(np.abs(expected).max(), 1e-3)
    return np.nan_to_num(difference, nan=np.inf)


def check(folder, worst):
    """Returns what became of the model, and the details."""
    facts = json.loads((folder / "facts.json").read_text())
    if "unexported" in facts:
        return "not exported by PyTorch", ""
    inspected = cli("inspect", folder / "model.onnx")
    if inspected.returncode != 0:
        problem = json.loads(inspected.stdout)["problem"] if inspected.returncode == 2 else ""
        causes = re.findall(r"(\S+) \(node “|Node “.*?” \((\w+)\)", problem)
        return ("refused", ", ".join(map("".join, causes))) if causes else ("WRONG", inspected.stderr)

    kinds = ["none", "int8", "float16", "pruned"]
    for kind in kinds:
        cli("twin", folder / "model.onnx", "--kind", kind, "--out", folder / f"{kind}.onnx", "--replace").check_returncode()
    images = np.load(folder / "images.npy")
    models = [{"file": "model.onnx", "std": 255} | ({"twin": kind} if kind != "none" else {}) for kind in kinds]
    (folder / "suite.json").write_text(json.dumps({
        "format": 1, "input": {"type": "image", **dict(zip(["height", "width", "channels"], images.shape[1:]))},
        "models": models + [{"file": "none.onnx", "std": 255}]}))
    predicted = cli("predict", folder / "suite.json", folder / "images.npy")
    if predicted.returncode != 0:
        return "WRONG", predicted.stderr
    answers = [[result["models"][k] for result in json.loads(predicted.stdout)["results"]] for k in range(len(kinds) + 1)]
    outputs = [np.array([answer["output"] for answer in model], float) for model in answers]

    x = images.transpose(0, 3, 1, 2).astype(np.float32) / 255
    expected = np.array(facts.get("output", outputs[0]))
    probabilities = expected if facts["is_distribution"] else torch.tensor(expected).softmax(1).numpy()
    errors = {"output": measure(outputs[0], expected), "twin read again": measure(outputs[-1], outputs[0]),
              "probability": measure([answer["top"][0]["probability"] for answer in answers[0]], probabilities.max(1))}
    for k, kind in enumerate(kinds):
        try:
            onnx.checker.check_model(str(folder / f"{kind}.onnx"), full_check=True)
            errors[f"{kind} twin"] = measure(outputs[k], run_onnx(folder / f"{kind}.onnx", x))
        except Exception as error:  # So do the checker and the runtime
            return "WRONG", f"{kind} twin: {error}"

    # Integer arithmetic can round a value the other way, which moves an output by one step.
    if max(errors.values()) > TOLERANCE + facts["step"] / np.abs(expected).max():
        return "WRONG", f"{errors}\n{facts['model']}"
    for key, error in errors.items():
        worst[key] = max(worst[key], 0 if facts["step"] else error)
    return "read", ""


def main(count, root):
    outcomes, causes, worst = collections.Counter(), collections.Counter(), collections.defaultdict(float)
    for seed in range(count + count // 3):
        folder = root / (f"torch-{seed}" if seed < count else f"pooling-{seed}")
        if not (folder / "facts.json").exists():
            with torch.no_grad():
                (export if seed < count else write_pooling)(seed, folder)
        outcome, details = check(folder, worst)
        outcomes["Poolings" if seed >= count else "Default exporter" if seed % 2 else "TorchScript exporter", outcome] += 1
        if outcome == "refused":
            causes.update(details.split(", "))
        elif details:
            print(f"Model {seed}: {outcome}: {details}", flush=True)
    for (source, outcome), number in sorted(outcomes.items()):
        print(f"{source}: {number} {outcome}")
    print("Refused for:", ", ".join(f"{cause} ({number})" for cause, number in causes.most_common()))
    print("Largest differences of float models:", ", ".join(f"{key} {error:.1e}" for key, error in worst.items()))
    return any(outcome == "WRONG" for _, outcome in outcomes)


warnings.simplefilter("ignore")
logging.disable(logging.ERROR)
with tempfile.TemporaryDirectory() as name:
    sys.exit(main(int(sys.argv[2]) if sys.argv[2:] else 300, pathlib.Path(sys.argv[3] if sys.argv[3:] else name)))
