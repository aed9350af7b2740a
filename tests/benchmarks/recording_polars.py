"""What `planscope record` costs Polars on TPC-H: `uv run python -m tests.benchmarks.recording_polars`.

The same script runs twice, by itself and under `planscope record`. Each process runs the 22 queries once to
warm up. Then they take turns to run them again, so that a slow minute of the machine slows both. While one
runs, the other waits. A recorded pass lasts until all its recordings have been written.
"""

import argparse
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import planscope
from tests.support.gallery import TPCH
from tests.support.polars_runs import assert_fully_attributed, gallery_script
from tests.workbench.serving import PLANSCOPE

PASSES = 4
TIMING = """
pl.Config.set_engine_affinity("streaming")
for _ in sys.stdin:
    for text in texts:
        run(text)
    print(flush=True)
"""


def start(*command):
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)


def one_pass(process, is_written):
    """The seconds until the last query has ended and `is_written` holds."""
    started = time.perf_counter()
    print(file=process.stdin, flush=True)
    process.stdout.readline()
    while not is_written():
        time.sleep(0.002)
    return time.perf_counter() - started


def holds(runs, count):
    """Whether the folder has that many recordings, of which the last is whole."""
    files = sorted(runs.glob("[0-9]*.json"))
    text = files[-1].read_bytes() if len(files) == count else b""
    return b'"status":"ok"' in text


def turn(script, python, runs):
    """The seconds of a pass in a fresh pair of processes: plain, and recorded."""
    with (
        start(python, script) as plain,
        start(PLANSCOPE, "record", script, "-o", runs, "--python", python) as recorded,
    ):
        seconds = {plain: [], recorded: []}
        for number in range(1 + PASSES):
            is_written = {plain: lambda: True, recorded: partial(holds, runs, (number + 1) * len(TPCH))}
            for process in (plain, recorded) if number % 2 else (recorded, plain):
                seconds[process].append(one_pass(process, is_written[process]))
        recordings = list(map(planscope.load, runs.iterdir()))  # The script has not ended yet.
    assert len(recordings) == (1 + PASSES) * len(TPCH)
    for recording in recordings:
        assert_fully_attributed(recording)
    return [statistics.mean(passes[1:]) for passes in seconds.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--python", default=sys.executable, help="an interpreter with another Polars")
    args = parser.parse_args()
    turns = []
    with TemporaryDirectory() as folder:
        script = Path(folder) / "tpch.py"
        script.write_text(gallery_script(TPCH, args.scale) + TIMING)
        for number in range(args.turns):
            plain, recorded = turn(script, args.python, Path(folder) / str(number))
            turns.append((plain, recorded))
            print(f"plain {plain:.2f} s, recorded {recorded:.2f} s: {recorded / plain - 1:+.1%}", flush=True)
    plain, recorded = map(statistics.mean, zip(*turns, strict=True))
    print(f"scale {args.scale:g}: {plain:.2f} s, and {recorded:.2f} s when recorded")
    print(f"recording adds {recorded / plain - 1:.1%}")


if __name__ == "__main__":
    main()
