"""What each constraint finds at its defaults on the `driving` suite: python roads.py BUILD/diverge-cli [FRAMES LABELS]

It uses the drawn roads, or else a folder of frames with its file of angles. It needs onnxruntime and Pillow.
ONNX Runtime tries every offset of the light on each seed, and judges every finding again.
Ends with status 1 if `light` finds under 90% of the seeds that any offset splits, or if a finding does not hold.
"""
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile

import numpy as np
import onnxruntime
from PIL import Image

ROOT = pathlib.Path(__file__).resolve().parents[2]
SEEDS = ["--seeds", sys.argv[2], "--labels", sys.argv[3]] if len(sys.argv) > 2 else []
GAP = 0.2
MODELS = [onnxruntime.InferenceSession(path) for path in sorted((ROOT / "models/driving").glob("*.onnx"))]


def measure_spread(pixels):
    batch = {MODELS[0].get_inputs()[0].name: ((pixels.astype(np.float32) - 110) / 255).transpose(2, 0, 1)[None]}
    return np.ptp([model.run(None, batch)[0].item() for model in MODELS])


def search(folder, *flags):
    """The findings, once `verify` has passed them."""
    subprocess.run([sys.argv[1], "run", "driving", *SEEDS, *flags, "--out", folder], check=True, capture_output=True)
    subprocess.run([sys.argv[1], "verify", folder], check=True, capture_output=True)
    return [json.loads(line) for line in open(folder / "findings.jsonl")]


def load(folder, file):
    return np.asarray(Image.open(folder / file).convert("RGB")).astype(int)


with tempfile.TemporaryDirectory() as name:
    work = pathlib.Path(name)
    # `free` splits every seed on which the models agree, and so saves each of them as the models see it.
    seeds = {line["seed"]: load(work / "free", line["seed_file"]) for line in search(work / "free", "--constraint", "free")}
    print(f"The models agree on {len(seeds)} seeds.\n\n| Constraint | Seeds found | Median steps | Median L2 |\n|---|---|---|---|")
    found, hold = {}, True
    for constraint in ["light", "dirt", "camera", "warp", "fog", "shadow", "glare", "rain"]:
        lines = search(work / constraint, "--constraint", constraint)
        found[constraint] = {line["seed"] for line in lines}
        hold &= all(measure_spread(load(work / constraint, line["file"])) > GAP for line in lines)
        print(f"| `{constraint}` | {len(lines)} | {statistics.median(line['steps'] for line in lines):.0f} "
              f"| {statistics.median(line['distances']['l2'] for line in lines):.1f} |", flush=True)
    offsets = sorted(range(-128, 129), key=abs, reverse=True)
    split = {seed for seed, pixels in seeds.items() if any(measure_spread(np.clip(pixels + offset, 0, 255)) > GAP + 0.001 for offset in offsets)}
    print(f"\nSome offset splits {len(split)} seeds, and `light` finds {len(split & found['light'])} of them.")
sys.exit(0 if hold and len(split & found["light"]) >= 0.9 * len(split) else 1)
