"""confident.py CLI SUITE [FIRST_SEED [COUNT]]: how sure, robust and new the findings of `guided` and `confident` are.

SUITE is the folder of a suite of ONNX LeNets that take pixels in 0..1. Findings are judged from their saved files in
ONNX Runtime. It needs numpy, onnx, onnxruntime and Pillow.
"""
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from PIL import Image

THRESHOLD = 0.25
ROWS = [("guided", "free", 0.1), ("guided", "free", 1), ("confident", "free", 0), ("confident", "free", 0.5),
        ("confident", "free", 1), ("confident", "free", 3), ("guided", "occlusion", 0.1),
        ("confident", "occlusion", 0), ("confident", "occlusion", 0.5), ("confident", "occlusion", 1)]


def load(path):
    """Gives each layer of neurons, with the logits last."""
    model = onnx.load(path)
    nodes = model.graph.node
    names = [node.output[0] for node in nodes if node.op_type in ("Relu", "MaxPool", "AveragePool")]
    names.append([node.output[0] for node in nodes if node.op_type == "Gemm"][-1])
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return onnxruntime.InferenceSession(model.SerializeToString())


def look(sessions, image):
    """Each model's probabilities, and which neurons are over the threshold."""
    pixels = np.asarray(image, np.float32)[None, None] / 255
    answers, over = [], []
    for session in sessions:
        layers = [layer[0] for layer in session.run(None, {session.get_inputs()[0].name: pixels})]
        powers = np.exp(layers[-1] - layers[-1].max())
        answers.append(powers / powers.sum())
        for layer in layers + answers[-1:]:
            scaled = (layer - layer.min()) / max(np.ptp(layer), 1e-30)
            over.append(scaled.reshape(len(layer), -1).mean(1) > THRESHOLD)
    return np.array(answers), np.concatenate(over)


def as_jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=75)
    return Image.open(file)


def measure(sessions, run):
    rows = []
    for finding in map(json.loads, (run / "findings.jsonl").read_text().splitlines()):
        image = Image.open(run / finding["file"])
        answers, over = look(sessions, image)
        _, before = look(sessions, Image.open(run / finding["seed_file"]))
        assert len(set(answers.argmax(1))) > 1
        rows.append((answers[finding["dissenter"]].max(), finding["distances"]["l2"], (over & ~before).sum(),
                     len(set(look(sessions, as_jpeg(image))[0].argmax(1))) > 1))
    return np.array(rows)


def main(cli, suite, first="7000", count="1000"):
    models = json.loads((Path(suite) / "suite.json").read_text())["models"]
    sessions = [load(Path(suite) / model["file"]) for model in models]
    print("| Preset | Constraint | λ2 | Seeds found | Dissenter's probability | L2 | Survive JPEG 75 | Neurons gained |")
    print("|---" * 8 + "|")
    for preset, constraint, lambda2 in ROWS:
        with tempfile.TemporaryDirectory() as folder:
            run = Path(folder) / "run"
            # In one round, every seed starts from no coverage, as the first seed in the window does.
            totals = json.loads(subprocess.run(
                [cli, "run", suite, "--preset", preset, "--constraint", constraint, "--lambda2", str(lambda2),
                 "--from-seed", first, "--first", count, "--round-size", count, "--out", run, "--json"],
                check=True, capture_output=True).stdout)
            sure, distance, gained, survives = measure(sessions, run).T
        found = totals["found"] / (totals["seeds"] - totals["already_disagreed"])
        print(f"| `{preset}` | `{constraint}` | {lambda2} | {found:.1%} | {np.median(sure):.2f} | {np.median(distance):.2f} "
              f"| {survives.mean():.0%} | {gained.mean():.1f} |", flush=True)


main(*sys.argv[1:])
