"""Trains and searches on generated data of Drebin's full shape: python drebin.py BUILD

Prints each command's time and peak memory, beside that of PyTorch holding the same three models for one gradient if it is
installed. Needs 2 GB of temporary space. Ends with status 1 if a command takes 4 GB or more.
"""
import importlib.util
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

CLI = pathlib.Path(sys.argv[1]).resolve() / "diverge-cli"
ROOT = pathlib.Path(__file__).resolve().parents[2]
PEER = """
import torch
x = torch.zeros(1, 545333, requires_grad=True)
models = [torch.nn.Sequential(torch.nn.Linear(545333, a), torch.nn.ReLU(), torch.nn.Linear(a, b), torch.nn.ReLU(),
                              torch.nn.Linear(b, 2)).requires_grad_(False) for a, b in [(200, 200), (50, 50), (200, 10)]]
sum(model(x)[0, 0] for model in models).backward()
"""
peaks = []


def measure(title, words):
    start = time.monotonic()
    child = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{title} failed")
    peak = usage.ru_maxrss * 1024 / 1e9
    print(f"{title}: {time.monotonic() - start:.0f} s, {peak:.2f} GB  {output.strip()[:230]}", flush=True)
    return peak


def run(title, *words):
    peaks.append(measure(title, [CLI, *words, "--json"]))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    run("synthesize", "synthesize", "apps", "--out", "drebin", "--count", "129013", "--vocabulary", "545333", "--malware", "0.0431")
    sizes = [file.read_bytes().count(b"\n") for file in pathlib.Path("drebin/feature_vectors").iterdir()]
    print(f"{len(sizes)} apps, with a median of {statistics.median(sizes)} features, at most {max(sizes)}, and {sizes.count(0)} with none")

    suite = json.loads((ROOT / "models/android/suite.json").read_text())
    del suite["seeds_are"], suite["note"]
    pathlib.Path("suite.json").write_text(json.dumps({**suite, "seeds": "drebin"}))
    for model in suite["models"]:
        run(f"train {model['name']}", "train", model["file"].removesuffix(".onnx"), "--data", "drebin", "--out", model["file"])
    run("run", "run", ".", "--out", "found", "--from-class", "1", "--first", "40")
    search = peaks[-1]
    run("verify", "verify", "found")
    run("bench", "bench", ".", "--threads", "1")
    if importlib.util.find_spec("torch"):
        print(f"The search takes {search / measure('PyTorch', [sys.executable, '-c', PEER]):.1f} times the peer's memory")
sys.exit(max(peaks) >= 4)
