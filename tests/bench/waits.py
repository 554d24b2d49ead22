"""Three waits for loading, beside another build's: python waits.py DIVERGE-CLI OTHER-CLI FOLDER

FOLDER is the one that steps.py has filled. The photos' weights must have been downloaded. The two programs take turns.
"""
import pathlib
import statistics
import subprocess
import sys
import tempfile

PROGRAMS = sys.argv[1:3]
ROOT = pathlib.Path(__file__).resolve().parents[2]
ROWS = 250000


def measure(program, words):
    """Gives the seconds, and the peak memory in MB."""
    done = subprocess.run(["/usr/bin/time", "-f", "%e %M", program, *words], check=True, capture_output=True, text=True)
    seconds, memory = map(float, done.stderr.split()[-2:])
    return seconds, memory / 1000


def compare(title, *words):
    turns = [[measure(program, words) for program in PROGRAMS] for _ in range(5)]
    ours, theirs = ([statistics.median(column) for column in zip(*side)] for side in zip(*turns))
    print(f"| {title} | {ours[0]:.2f} s | {theirs[0]:.2f} s | {theirs[0] / ours[0]:.1f} | {ours[1]:.0f} MB | {theirs[1]:.0f} MB |", flush=True)


print("| Wait | This build | The other | Ratio | Memory | The other's |\n" + "|---" * 6 + "|")
compare("One photo's answers", "coverage", "photos", "--first", "1")
compare("Loading three models of Drebin's size", "bench", pathlib.Path(sys.argv[3]) / "android.json", "--seconds", "0")
heading, *rows = (ROOT / "data/pdf/synthetic.csv").read_text().splitlines()
with tempfile.NamedTemporaryFile("w", suffix=".csv") as table:
    print(heading, *(rows[i % len(rows)] for i in range(ROWS)), sep="\n", file=table, flush=True)
    compare(f"The first 10 of {ROWS:,} rows", "coverage", "pdf", "--seeds", table.name, "--first", "10")
