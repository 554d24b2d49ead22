"""The time and memory of a profile, beside PyTorch taking the same ranges: python ranges.py BUILD"""
import gzip
import json
import os
import pathlib
import struct
import subprocess
import sys
import tempfile
import time

import torch

from cases import open_bundled

CLI = pathlib.Path(sys.argv[1]).resolve() / "diverge-cli"
ROOT = pathlib.Path(__file__).resolve().parents[2]
DIGITS = gzip.decompress((ROOT / "data/mnist/train-images-idx3-ubyte.gz").read_bytes())[16:]


def profile(folder, count):
    """Gives the seconds, and the peak memory in MB."""
    (folder / "images").write_bytes(struct.pack(">4I", 0x803, count, 28, 28) + (DIGITS * 10)[:count * 784])
    words = ["/usr/bin/time", "-f", "%e %M", CLI, "coverage", folder, "--first", "1", "--criterion", "snac", "--unit", "element", "--device", "cpu"]
    done = subprocess.run(words, check=True, capture_output=True, text=True, env={**os.environ, "DIVERGE_PROFILES": str(folder / "profiles")})
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return seconds, kilobytes / 1000


@torch.inference_mode()
def time_peer():
    models = open_bundled("digits")[1]
    images = torch.frombuffer(bytearray(DIGITS), dtype=torch.uint8).reshape(-1, 1, 28, 28)
    start = time.perf_counter()
    for batch in images.split(256):
        for model in models:
            x = (batch / 255).contiguous(memory_format=torch.channels_last)
            for layer in model:
                x = layer(x)
                if isinstance(layer, (torch.nn.ReLU, torch.nn.MaxPool2d)):
                    x.amin(0), x.amax(0)
    return time.perf_counter() - start


with tempfile.TemporaryDirectory() as name:
    folder = pathlib.Path(name)
    suite = json.loads((ROOT / "models/digits/suite.json").read_text())
    for model in suite["models"]:
        model["file"] = str(ROOT / "models/digits" / model["file"])
    (folder / "suite.json").write_text(json.dumps({**suite, "seeds": "images", "training": "images"}))
    peer = time_peer()
    for count in (6000, 600000, 60000):
        seconds, memory = profile(folder, count)
        print(f"{count} digits: {seconds:.2f} s, {peer * count / 60000 / seconds:.1f} times as fast as PyTorch, {memory:.0f} MB")
    print(f"The last again, from the cache: {profile(folder, 60000)[0]:.2f} s")
