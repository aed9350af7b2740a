"""Larger than memory: `uv run python -m tests.benchmarks.spilling [jobs] [tpch] [stream]`.

jobs     Three jobs on lineitem under a limit, beside DuckDB under the same, and beside a run with no limit.
tpch     The 22 queries at a large scale under a limit, against Polars' answers.
stream   Scan, filter and sink at scale 1 and at the large scale.

Every run has a new process, whose peak resident memory is given. Times leave out its start-up.
"""

import argparse
import tempfile
from pathlib import Path

import planscope_gallery
from tests.benchmarks.measuring import in_new_process, peak_megabytes, seconds
from tests.support.gallery import TPCH, gallery_query

THREADS = 2
JOBS = {
    "sort": (lambda pl, rows: rows.sort("l_comment"), "from rows order by l_comment"),
    "group-by": (
        lambda pl, rows: rows.group_by("l_comment", "l_orderkey").agg(pl.col("l_quantity").sum()),
        "select l_comment, l_orderkey, sum(l_quantity) from rows group by all",
    ),
    "self-join": (
        lambda pl, rows: rows.join(rows, on=["l_orderkey", "l_linenumber"]),
        "from rows a join rows b using (l_orderkey, l_linenumber)",
    ),
}


def measured(action):
    return seconds(action), peak_megabytes()


def sunk(make, limit, output):
    import morselflow
    from morselflow.query import warm_up

    warm_up()
    with morselflow.Config(threads=THREADS, memory_limit=limit):
        return measured(lambda: make(morselflow).sink_parquet(output))


def our_job(name, lineitem, limit, output):
    return sunk(lambda pl: JOBS[name][0](pl, pl.scan_parquet(lineitem)), limit, output)


def duckdb_job(name, lineitem, limit, output):
    import duckdb

    config = {"threads": THREADS, "memory_limit": limit, "temp_directory": f"{output}.spill"}
    with duckdb.connect(config=config) as connection:
        connection.execute("set enable_progress_bar = false")
        connection.read_parquet(str(lineitem)).create_view("rows")
        return measured(lambda: connection.sql(JOBS[name][1]).to_parquet(str(output), compression="zstd"))


def digest(path, ordered):
    import polars

    rows = polars.scan_parquet(path)
    rows = rows.with_row_index() if ordered else rows
    return rows.select(polars.len(), polars.struct(polars.all()).hash().sum()).collect().row(0)


def jobs(args, folder):
    lineitem, limited, free = _lineitem(1), folder / "limited.parquet", folder / "free.parquet"
    print(f"scale 1, memory limit {args.job_limit}")
    print(f"{'job':12}{'morselflow':>20}{'DuckDB':>20}{'ratio':>8}{'no limit':>20}")
    for name in args.only or JOBS:
        ours = in_new_process(our_job, name, lineitem, args.job_limit, limited)
        theirs = in_new_process(duckdb_job, name, lineitem, args.job_limit, folder / "duckdb.parquet")
        unlimited = in_new_process(our_job, name, lineitem, "1TB", free)
        assert in_new_process(digest, limited, name == "sort") == in_new_process(digest, free, name == "sort")
        print(
            f"{name:12}{_shown(ours)}{_shown(theirs)}{ours[0] / theirs[0]:8.2f}{_shown(unlimited)}",
            flush=True,
        )
    print("each gave the same rows as with no limit\n")


def our_query(name, scale, limit, output):
    with planscope_gallery.dataset(scale):
        return sunk(lambda pl: gallery_query(name, pl), limit, output)


def check_query(name, scale, output):
    import polars

    from tests.support.comparing import assert_same

    with planscope_gallery.dataset(scale):
        assert_same(polars.read_parquet(output), gallery_query(name, polars).collect(engine="streaming"))


def tpch(args, folder):
    _lineitem(args.scale)
    print(f"scale {args.scale:g}, memory limit {args.tpch_limit}")
    for name in args.only or TPCH:
        figures = in_new_process(our_query, name, args.scale, args.tpch_limit, folder / "answer.parquet")
        in_new_process(check_query, name, args.scale, folder / "answer.parquet")
        print(f"{name:12}{_shown(figures)}", flush=True)
    print("each answer equals Polars'\n")


def our_stream(lineitem, limit, output):
    return sunk(lambda pl: pl.scan_parquet(lineitem).filter(pl.col("l_quantity") > 25), limit, output)


def stream(args, folder):
    print("scan, filter and sink")
    peaks = []
    for scale in (1, args.scale):
        figures = in_new_process(our_stream, _lineitem(scale), args.tpch_limit, folder / "kept.parquet")
        print(f"{f'scale {scale:g}':12}{_shown(figures)}", flush=True)
        peaks.append(figures[1])
    print(f"ratio of the peaks: {peaks[1] / peaks[0]:.2f}\n")


def _lineitem(scale):
    with planscope_gallery.dataset(scale):
        return planscope_gallery.tpch_path("lineitem")


def _shown(figures):
    return f"{figures[0]:9.1f} s{figures[1]:6.0f} MB"


def main():
    parts = {part.__name__: part for part in (jobs, tpch, stream)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all three by default")
    parser.add_argument("--only", nargs="+", help="some jobs, or some queries such as tpch/q09")
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--job-limit", default="256MB")
    parser.add_argument("--tpch-limit", default="1GB")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.parts or parts:
            parts[name](args, Path(folder))


if __name__ == "__main__":
    main()
