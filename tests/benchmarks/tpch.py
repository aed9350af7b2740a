"""TPC-H on morselflow beside Polars' streaming engine: `uv run python -m tests.benchmarks.tpch`.

Both read the same Parquet files. Each query runs once on each to warm up and to compare the answers, and
then on each in turn. A time is the median of those turns, and covers planning too.
"""

import argparse
import os
import statistics
import time

import morselflow
import planscope_gallery
from tests.support.gallery import TPCH, gallery_query


def seconds(name, module):
    started = time.perf_counter()
    gallery_query(name, module).collect(engine="streaming")
    return time.perf_counter() - started


def run(names, turns):
    # Polars reads its thread count as it is imported.
    import polars

    import planscope
    from tests.support.comparing import assert_same

    ratios = []
    print(f"{'query':10}{'morselflow':>12}{'Polars':>10}{'ratio':>8}")
    for name in names:
        recording = planscope.record(gallery_query(name, morselflow))
        assert_same(recording.result, gallery_query(name, polars).collect(engine="streaming"))
        assert not [node.kind for node in recording.nodes if node.style == "in-memory-fallback"]
        times = [(seconds(name, morselflow), seconds(name, polars)) for _ in range(turns)]
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        ratios.append(ours / theirs)
        print(f"{name:10}{ours * 1000:9.0f} ms{theirs * 1000:7.0f} ms{ratios[-1]:8.2f}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    print(f"all {len(names)} answers equal Polars {polars.__version__}'s, and no plan has a fallback\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", type=int, help="query numbers; all by default")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--columns", choices=["decimal", "float"], help="both by default")
    args = parser.parse_args()
    os.environ["POLARS_MAX_THREADS"] = str(args.threads)
    names = [TPCH[number - 1] for number in args.queries] or TPCH
    for columns in [args.columns] if args.columns else ["decimal", "float"]:
        print(f"scale {args.scale:g}, {columns} columns, {args.threads} threads")
        data = planscope_gallery.dataset(scale=args.scale, floats=columns == "float")
        with data, morselflow.Config(threads=args.threads):
            run(names, args.turns)


if __name__ == "__main__":
    main()
