"""Scans of TPC-H's lineitem in each format, beside Polars: `uv run python -m tests.benchmarks.scans`.

Each engine reads each file in a process of its own, into a sink that drops the rows. A time is the median of
some turns after a first, and covers inference and planning. The memory is that process's peak.
"""

import argparse
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

FILES = {
    "Parquet": "plain.parquet",
    "Parquet, one row group": "whole.parquet",
    "Arrow, one batch": "whole.ipc",
    "CSV": "plain.csv",
    "CSV, gzip": "small.gz.csv",
    "NDJSON": "plain.ndjson",
}
QUERIES = {
    "all": lambda pl, scan: scan,
    "some": lambda pl, scan: scan.filter(pl.col("l_quantity") < 5).select("l_orderkey", "l_extendedprice"),
}


def write_files(folder, scale):
    import polars
    import pyarrow as pa
    import pyarrow.parquet as pq

    import planscope_gallery

    with planscope_gallery.dataset(scale, floats=True):
        rows = polars.read_parquet(planscope_gallery.tpch_path("lineitem"))
    table = rows.rechunk().to_arrow()
    pq.write_table(table, folder / "plain.parquet", row_group_size=122_880)
    pq.write_table(table, folder / "whole.parquet", row_group_size=len(table))
    with pa.ipc.new_file(folder / "whole.ipc", table.schema) as writer:
        writer.write_table(table)
    rows.write_csv(folder / "plain.csv")
    rows.write_csv(folder / "small.gz.csv", compression="gzip", compression_level=1, check_extension=False)
    rows.write_ndjson(folder / "plain.ndjson")


def measure(engine, path, query, turns):
    """Prints the seconds and the rows."""
    pl, times, heights = importlib.import_module(engine), [], []
    for _ in range(int(turns) + 1):
        started, heights = time.perf_counter(), []
        scan = getattr(pl, f"scan_{path.rpartition('.')[2]}")(path)
        QUERIES[query](pl, scan).sink_batches(lambda batch, heights=heights: heights.append(batch.height))
        times.append(time.perf_counter() - started)
    print(statistics.median(times[1:]), sum(heights))


def run(engine, path, query, args):
    threads = dict.fromkeys(("POLARS_MAX_THREADS", "MORSELFLOW_THREADS"), str(args.threads))
    command = [sys.executable, "-m", __spec__.name, "--measure", engine, str(path), query, str(args.turns)]
    process, peak = psutil.Popen(command, env=os.environ | threads, stdout=subprocess.PIPE, text=True), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    seconds, rows = process.stdout.read().split()
    return float(seconds), peak / 1e6, int(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--measure", nargs=4, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return measure(*args.measure)
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), args.scale)
        print(f"{'file':24}{'columns':8}{'morselflow':>20}{'Polars':>20}{'time ratio':>12}")
        for name, file in FILES.items():
            for query in QUERIES:
                ours, theirs = (
                    run(each, Path(folder, file), query, args) for each in ("morselflow", "polars")
                )
                assert ours[2] == theirs[2]
                cells = "".join(f"{seconds:10.2f} s{peak:5.0f} MB" for seconds, peak, _ in (ours, theirs))
                print(f"{name:24}{query:8}{cells}{ours[0] / theirs[0]:12.2f}", flush=True)
    return None


if __name__ == "__main__":
    main()
