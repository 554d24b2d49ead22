"""Threads, occlusion, memory and the time to start: python scaling.py BUILD FOLDER

FOLDER is the one that steps.py has filled. The photos' weights must have been downloaded.
"""
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time

BUILD, FOLDER = map(pathlib.Path, sys.argv[1:3])
ROOT = pathlib.Path(__file__).resolve().parents[2]


def call(*words):
    """Gives its JSON, and its peak memory in MB."""
    child = subprocess.Popen([BUILD / "diverge-cli", *words, "--device", "cpu", "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, words
    return json.loads(output), usage.ru_maxrss * 1024 / 1e6


def bench(suite, *words):
    return call("bench", suite, "--score", "logit", *words)[0]["steps_per_second"]


def run_campaign(threads):
    with tempfile.TemporaryDirectory() as folder:
        return 1 / call("run", "digits", "--first", "1000", "--threads", threads, "--out", folder + "/run")[0]["seconds"]


def compare(title, fast, slow, turns=3):
    ratios = sorted(fast() / slow() for _ in range(turns))
    print(f"{title}: {statistics.median(ratios):.2f} times ({ratios[0]:.2f}–{ratios[-1]:.2f})", flush=True)


def time_call(*words):
    start = time.perf_counter()
    subprocess.run([BUILD / "diverge-cli", *words], check=True, stdout=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - start)


compare("A campaign on two threads", lambda: run_campaign("2"), lambda: run_campaign("1"))
compare("One photo on two threads", lambda: bench("photos", "--threads", "2"), lambda: bench("photos", "--threads", "1"))
for name, suite in [("driving", "driving"), ("VGG-16", FOLDER / "vgg16.json")]:
    window = ["--constraint", "occlusion", "--rect-width", "20", "--rect-height", "20"]
    compare(f"{name} under a 20×20 occlusion", lambda: bench(suite, "--threads", "1", *window), lambda: bench(suite, "--threads", "1"), 1)
print(f"The photo pair: {call('bench', 'photos', '--seconds', '0')[1]:.0f} MB")
digit = ROOT / "tests/findings/format-1/run/images"
predict, version = (statistics.median(time_call(*words) for _ in range(15)) for words in [("predict", "digits", min(digit.iterdir())), ("--version",)])
print(f"A digit's predict: {predict:.0f} ms, beside {version:.0f} ms for --version", flush=True)
with tempfile.TemporaryDirectory() as folder:
    subprocess.run([BUILD / "tests/gpu_random_trio", folder], check=True, env={**os.environ, "DIVERGE_DATA_DIR": str(ROOT)})
    print(f"The VGG trio: {call('bench', folder, '--seconds', '0')[1]:.0f} MB")
