"""A campaign's rate beside `bench`'s, and how it grows: python campaign.py DIVERGE-CLI [--large]

`bench` runs before and after each campaign, on the same threads and under the same constraint. --large adds ten times the seeds.
"""
import gzip
import json
import os
import pathlib
import statistics
import struct
import subprocess
import sys
import tempfile

DIGITS = pathlib.Path(__file__).resolve().parents[2] / "data/mnist/t10k-images-idx3-ubyte.gz"
THREADS = os.cpu_count()


def cli(*arguments):
    """Returns the command's JSON, and its peak memory in MB as GNU time reports it."""
    words = ["/usr/bin/time", "-f", "%M", sys.argv[1], *map(str, arguments), "--threads", str(THREADS), "--json"]
    done = subprocess.run(words, check=True, capture_output=True, text=True)
    return json.loads(done.stdout), int(done.stderr.split()[-1]) / 1000


def bench():
    return cli("bench", "digits", "--constraint", "occlusion", "--batch", THREADS, "--seconds", 4)[0]["steps_per_second"]


def campaign(folder, *arguments):
    before = bench()
    totals, memory = cli("run", "digits", "--out", folder, *arguments)
    rate = totals["steps"] / totals["seconds"]
    ratio = rate / statistics.mean([before, bench()])
    print(f"{totals['seeds']} seeds: {totals['seconds']:.1f} s, {rate:.0f} steps/s, {ratio:.0%} of bench, {memory:.0f} MB")
    return ratio


with tempfile.TemporaryDirectory() as name:
    work = pathlib.Path(name)
    print(f"Median: {statistics.median(campaign(work / str(turn)) for turn in range(3)):.0%} of bench")
    if "--large" in sys.argv:
        (work / "seeds").write_bytes(struct.pack(">4I", 0x803, 100000, 28, 28) + 10 * gzip.open(DIGITS).read()[16:])
        campaign(work / "large", "--seeds", work / "seeds")
