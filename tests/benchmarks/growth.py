"""What ten times the size costs, in CPU time: `uv run python -m tests.benchmarks.growth [SCALE]`.

A ratio near 10 is growth in step with the job, and the target is at most 15. A scale below 1 shrinks it.
"""

import gc
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars

import morselflow
import planscope
from planscope.analysis.findings import findings_of
from tests.support.pictures import svg_of

REPEATS = 3


def blocking_branches(pl, count):
    frames = (pl.LazyFrame({"k": [1, 2, number], "v": [number, 2, 3]}) for number in range(count))
    return pl.concat(
        [frame.filter(pl.col("v") > 1).group_by("k").agg(pl.col("v").sum()).sort("k") for frame in frames]
    )


def plain_frames(pl, count):
    return pl.concat([pl.LazyFrame({"a": [number, number + 1]}) for number in range(count)])


def hot_key_beside_the_probed_one(rows):
    build = np.r_[np.zeros(rows // 2, np.int64), 1, np.arange(1, rows // 2) * 20]
    probe = morselflow.LazyFrame({"k": np.ones(2 * rows, np.int64)})
    return probe.join(morselflow.LazyFrame({"k": build}), on="k").select(morselflow.len())


def fibonacci_steps(rows):
    return morselflow.LazyFrame({"k": np.arange(rows) * 832_040}).group_by("k").len()


def long_is_in(count):
    """Both the values and the morsels grow."""
    frame = morselflow.concat([morselflow.DataFrame({"k": np.arange(5_000) * 7})] * (count // 500)).lazy()
    return frame.filter(morselflow.col("k").is_in(np.arange(count) * 1_001)).select(morselflow.len())


def cpu_seconds(work):
    times = []
    for _ in range(REPEATS):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def watched(build):
    """With the calls traced, as `planscope record` has them."""
    with planscope.watch() as seen:
        build().collect(engine="streaming")
    return seen.recordings


def costs(branches, frames, file):
    query = blocking_branches(morselflow, branches)
    planscope.record(query).save(file)
    on_polars = partial(plain_frames, polars, frames)
    return {
        "join with a hot key": cpu_seconds(hot_key_beside_the_probed_one(2_000 * branches).collect),
        "keys in Fibonacci steps": cpu_seconds(fibonacci_steps(2_000 * branches).collect),
        "is_in with many values": cpu_seconds(long_is_in(400 * branches).collect),
        "blocking branches: run": cpu_seconds(query.collect),
        "blocking branches: record": cpu_seconds(lambda: planscope.record(query)),
        "blocking branches: check": cpu_seconds(lambda: findings_of(planscope.load(file))),
        "blocking branches: SVG": cpu_seconds(lambda: svg_of(planscope.load(file))),
        "blocking branches: HTML": cpu_seconds(lambda: planscope.load(file).to_html()),
        "frames on Polars: run": cpu_seconds(lambda: on_polars().collect(engine="streaming")),
        "frames on Polars: record": cpu_seconds(lambda: watched(on_polars)),
    }


if __name__ == "__main__":
    scale = float(sys.argv[1]) if sys.argv[1:] else 1
    branches, frames = (max(2, round(count * scale)) for count in (25, 40))
    print(f"{branches} and {10 * branches} branches of 4 nodes; {frames} and {10 * frames} frames")
    with TemporaryDirectory() as folder:
        small, large = (
            costs(times * branches, times * frames, Path(folder, "run.json")) for times in (1, 10)
        )
    for job in small:
        print(f"{job:28}{small[job]:8.3f} s{large[job]:8.3f} s{large[job] / small[job]:7.1f} times")
