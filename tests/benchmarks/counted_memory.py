"""Counted memory: `uv run python -m tests.benchmarks.counted_memory [JOB ...] [--rows N] [--limit SIZE]`.

For each kind of node that holds data: the peak that the query counts, over the growth of its process.
Every job has a process of its own, and runs once on a few rows first, so that its code is loaded. Linux only.
"""

import argparse
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import morselflow as pl
from morselflow.query import warm_up
from morselflow.runtime.memory_manager import MemoryManager
from tests.benchmarks.measuring import peak_megabytes
from tests.support.rules import planned

key, group, value = pl.col("key"), pl.col("group"), pl.col("value")
JOBS = {
    "sort": lambda rows: rows.select(key, value).sort("value"),
    "sort of text": lambda rows: rows.select(key, "text").sort("text"),
    "top-k": lambda rows: rows.select(key, value).top_k(3_000_000, by="value"),
    "group-by": lambda rows: rows.group_by("key").agg(value.sum()),
    "n_unique": lambda rows: rows.group_by("group").agg(key.n_unique(), value.n_unique()),
    "median": lambda rows: rows.group_by("group").agg(value.median()),
    "rank": lambda rows: rows.select(value.rank().over("group")),
    "window sum": lambda rows: rows.select(value.sum().over("key")),
    "column rank": lambda rows: rows.select(pl.col("text").rank()),
    "join": lambda rows: rows.select(key).join(rows.select(key, value), on="key", maintain_order="left"),
    "join on text": lambda rows: rows.select("text").join(
        rows.select("text", value), on="text", maintain_order="left"
    ),
    "semi-join": lambda rows: rows.select("text").join(rows.select("text"), on="text", how="semi"),
    "first distinct": lambda rows: rows.select(key, value).unique(maintain_order=True),
    "reverse": lambda rows: rows.reverse(),
    "multiplexer": lambda rows: rows.filter(value > value.mean()),
}


def write(path, height):
    generator = np.random.default_rng(0)
    keys = generator.permutation(height) * 1009
    columns = {"key": keys, "group": keys % 1000, "value": generator.random(height)}
    pq.write_table(pa.table(columns | {"text": pa.array(keys).cast(pa.string())}), path, 122_880)


def run(name, path, limit):
    """The most that the query counted, and the node that held most."""
    peak, count = [0], MemoryManager._count

    def count_and_note(manager, nbytes):
        count(manager, nbytes)
        peak[0] = max(peak[0], manager.held + manager.queued)

    MemoryManager._count = count_and_note
    with pl.Config(threads=2, **({"memory_limit": limit} if limit else {})):
        query = planned(JOBS[name](pl.scan_parquet(path)).sink_batches(lambda batch: None, lazy=True))
    query.run()
    return peak[0] / 1e6, max((node.compute for node in query.graph.nodes), key=lambda node: node.memory.peak)


def measure(name, small, large, limit):
    run(name, small, limit)
    pa.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")  # The high-water mark starts again from here.
    before = peak_megabytes()
    counted, node = run(name, large, limit)
    growth, inferred = peak_megabytes() - before, node.memory.working_at_peak / 1e6
    return f"| {name} | {node} | {counted:.0f} | {inferred:.0f} | {growth:.0f} | {counted / growth:.2f} |"


def forked(function, *args):
    """A fork starts with the kernels loaded."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *args).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    parser.add_argument("--rows", type=int, default=6_000_000)
    parser.add_argument("--limit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.parquet"), Path(folder, "large.parquet")
        forked(write, small, 1000)
        forked(write, large, options.rows)
        warm_up()
        print("| Job | Fullest node | Counted, MB | Of that, inferred | Process's growth | Ratio |")
        print("|---|---|---|---|---|---|", flush=True)
        for name in options.jobs:
            print(forked(measure, name, small, large, options.limit), flush=True)


if __name__ == "__main__":
    main()
