"""morselflow beside Polars' streaming engine and DuckDB: `uv run python -m tests.benchmarks.speed [PART...]`.

tpch        The 22 queries from Parquet, with decimal columns and with floats.
zstd        The same, from files that Polars has written in zstd.
memory      The same, with each engine's tables in memory.
operators   Single operators from files, without nulls and with a tenth of every column null.
decoding    Only our decoding of the columns that each query reads, over Polars' time for the whole query.
scale       Our time at ten times the scale, over our time.
threads     Our speed on two threads, over that on one.
recording   Our time under `planscope.record`, over our time.
adapter     Our time for the queries as Polars' frames, over our time for them in our own API.

Each query runs once to warm up and to compare the answers, and then on each engine in turn. A time is the
median of those turns, and covers planning too. A peak is that of a new process that runs the query once.
"""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tests.benchmarks.measuring import ENGINES, in_new_process, in_turns, peak_megabytes, summary
from tests.benchmarks.workloads import Operators, Tpch


def peak_of(workload, engine, name):
    workload.action(engine, name)()
    return peak_megabytes()


def check(workload, name):
    """Our answer must equal Polars'. DuckDB's types and null rules differ, so only its rows are counted."""
    import planscope
    from tests.support.comparing import assert_same

    recording = planscope.record(workload.builder("morselflow", name)())
    assert_same(recording.result, workload.action("polars", name)(), ordered=workload.is_ordered(name))
    assert not [node.kind for node in recording.nodes if node.style == "in-memory-fallback"]
    if (theirs := workload.action("duckdb", name)().num_rows) != recording.result.height:
        print(f"{name}: DuckDB has {theirs} rows, where morselflow and Polars have {recording.result.height}")


def compare(title, workload, args):
    weighs = not (args.no_peaks or workload.from_memory)
    heads = "".join(f"{engine:>11}" for engine in ENGINES) + f"{'/ Polars':>10}{'/ DuckDB':>10}"
    print(f"{title}\n{'ms':20}{heads}" + weighs * f"{'peak MB':>10}{heads}")
    to_polars, to_duckdb = {}, {}
    for name in _chosen(workload, args):
        check(workload, name)
        times = in_turns([workload.action(engine, name) for engine in ENGINES], args.turns)
        to_polars[name], to_duckdb[name] = times[0] / times[1], times[0] / times[2]
        line = f"{name:20}" + _cells([1000 * each for each in times])
        if weighs:
            line += " " * 10 + _cells([in_new_process(peak_of, workload, engine, name) for engine in ENGINES])
        print(line, flush=True)
    print(f"over Polars: {summary(to_polars)}\nover DuckDB: {summary(to_duckdb)}")
    print("every answer equals Polars', and no plan has a fallback\n")


def _cells(figures):
    return "".join(f"{each:11.0f}" for each in figures) + "".join(
        f"{figures[0] / each:10.2f}" for each in figures[1:]
    )


def _chosen(workload, args):
    return [name for name in workload.names if not args.only or name.startswith(tuple(args.only))]


def tpch(args, from_memory=False):
    for columns in [args.columns] if args.columns else ["decimal", "float"]:
        workload = Tpch.at(args.scale, args.threads, floats=columns == "float", from_memory=from_memory)
        compare(f"TPC-H from {'memory' if from_memory else 'Parquet'}, {columns} columns", workload, args)


def zstd(args):
    for columns in [args.columns] if args.columns else ["decimal", "float"]:
        with tempfile.TemporaryDirectory() as folder:
            workload = Tpch.at(args.scale, args.threads, floats=columns == "float")
            compare(f"TPC-H from zstd, {columns} columns", workload.rewritten_by_polars(Path(folder)), args)


def memory(args):
    tpch(args, from_memory=True)


def operators(args):
    for share in (0, 0.1):
        with tempfile.TemporaryDirectory() as folder:
            workload = Operators.written_to(Path(folder), args.threads, null_share=share)
            compare(f"operators, {share:.0%} nulls", workload, args)


def decoding(args):
    from morselflow.logical.node import inputs_of
    from morselflow.logical.plan import Scan
    from morselflow.traversal import post_order
    from tests.support.rules import planned

    def decode(scans):
        with ThreadPoolExecutor(args.threads) as pool:
            for scan in scans:
                columns = sorted({*scan.columns, *(scan.predicate.columns if scan.predicate else ())})
                with closing(scan.dataset.open(0)) as file:
                    splits = file.splits(columns, None)
                    sum(pool.map(lambda split, columns=columns: split.read(columns).height, splits))

    def versions(workload, name):
        plan = planned(workload.builder("morselflow", name)()).logical_plan
        scans = [node for node in post_order(plan, inputs_of) if isinstance(node, Scan)]
        return [lambda: decode(scans), workload.action("polars", name)]

    two_versions("decoding alone over all of Polars' time", args, versions)


def two_versions(title, args, versions):
    """`versions` gives two actions for a query of TPC-H. The ratio is the first's time over the second's."""
    print(title)
    workload, ratios = Tpch.at(args.scale, args.threads, floats=args.columns == "float"), {}
    for name in _chosen(workload, args):
        actions = versions(workload, name)
        in_turns(actions, 1)
        first, second = in_turns(actions, args.turns)
        ratios[name] = first / second
        print(f"{name:6}{1000 * first:8.0f} ms{1000 * second:8.0f} ms{ratios[name]:8.2f}", flush=True)
    print(f"{summary(ratios)}, least {min(ratios.values()):.2f}\n")


def scale(args):
    large = Tpch.at(10 * args.scale, args.threads, floats=args.columns == "float")
    two_versions(
        f"scale {large.scale:g} over scale {args.scale:g}",
        args,
        lambda small, name: [each.action("morselflow", name) for each in (large, small)],
    )


def threads(args):
    import morselflow

    def on(count, action):
        with morselflow.Config(threads=count):
            action()

    def versions(workload, name):
        action = workload.action("morselflow", name)
        return [lambda: on(1, action), lambda: on(2, action)]

    two_versions("time on 1 thread over time on 2", args, versions)


def recording(args):
    import planscope

    def versions(workload, name):
        build = workload.builder("morselflow", name)
        return [lambda: planscope.record(build()), workload.action("morselflow", name)]

    two_versions("with recording over without", args, versions)


def adapter(args):
    import planscope
    from tests.support.comparing import assert_same

    engine = planscope.MorselflowEngine(strict=True)

    def versions(workload, name):
        build = workload.builder("polars", name)
        assert_same(build().collect(engine=engine), build().collect())
        return [lambda: build().collect(engine=engine), workload.action("morselflow", name)]

    two_versions("as Polars' frames over our own API", args, versions)
    print("every answer equals Polars', and nothing is left to Polars\n")


def main():
    every_part = (tpch, zstd, memory, operators, decoding, scale, threads, recording, adapter)
    parts = {part.__name__: part for part in every_part}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all by default")
    parser.add_argument("--only", nargs="+", help="the beginnings of some names, such as q03 or join")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument(
        "--columns", choices=["decimal", "float"], help="both by default, beside other engines"
    )
    parser.add_argument(
        "--no-peaks", action="store_true", help="leave memory out, which saves most of the time"
    )
    args = parser.parse_args()
    # Polars reads this as it is imported, and new processes inherit both.
    os.environ["POLARS_MAX_THREADS"] = os.environ["MORSELFLOW_THREADS"] = str(args.threads)
    print(f"scale {args.scale:g}, {args.threads} threads, median of {args.turns}\n")
    for name in args.parts or parts:
        parts[name](args)


if __name__ == "__main__":
    main()
