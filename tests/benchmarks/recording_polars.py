"""What `planscope record` costs Polars on TPC-H: `uv run python -m tests.benchmarks.recording_polars`.

One script runs the 22 queries twice, and times the second pass itself, which leaves start-up out. It runs
by itself and under `planscope record`, in turn. A figure is the median of those turns.
"""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import planscope
from tests.support.gallery import TPCH
from tests.support.polars_runs import assert_fully_attributed, gallery_script
from tests.workbench.serving import PLANSCOPE

TIMING = """
pl.Config.set_engine_affinity("streaming")
for _ in range(2):
    started = time.perf_counter()
    for text in texts:
        run(text)
print(time.perf_counter() - started, pl.__version__)
"""


def timed(*command):
    seconds, version = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return float(seconds), version


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--python", default=sys.executable, help="an interpreter with another Polars")
    args = parser.parse_args()
    turns = []
    with TemporaryDirectory() as folder:
        script = Path(folder) / "tpch.py"
        script.write_text(gallery_script(TPCH, args.scale) + TIMING)
        for turn in range(args.turns):
            runs = Path(folder) / str(turn)
            plain, version = timed(args.python, script)
            recorded, _ = timed(PLANSCOPE, "record", script, "-o", runs, "--python", args.python)
            recordings = list(map(planscope.load, runs.iterdir()))
            assert len(recordings) == 2 * len(TPCH)
            for recording in recordings:
                assert_fully_attributed(recording)
            turns.append((plain, recorded))
            print(f"plain {plain:.2f} s, recorded {recorded:.2f} s", flush=True)
    plain, recorded = map(statistics.median, zip(*turns, strict=True))
    print(f"Polars {version}, scale {args.scale:g}: {plain:.2f} s, and {recorded:.2f} s when recorded")
    print(f"recording adds {recorded / plain - 1:.1%}")


if __name__ == "__main__":
    main()
