"""TPC-H in SQL beside the gallery's versions in the lazy API: `uv run python -m tests.benchmarks.tpch_sql`.

Each SQL query runs once to warm up and to compare its answer with DuckDB's, and then the two versions run in
turn. A time is the median of those turns, and covers parsing and planning too.
"""

import argparse
import statistics

import morselflow
import planscope
import planscope_gallery
from tests.benchmarks.measuring import in_turns
from tests.benchmarks.workloads import Tpch
from tests.support.sql import assert_same_table, connection


def ratio_of(number, tables, duckdb, args):
    text = planscope_gallery.source(f"sql/q{number:02}")
    in_api = Tpch.at(args.scale, args.threads).action("morselflow", f"q{number:02}")
    recording = planscope.record(morselflow.sql(text, tables))
    # Q11 sorts by a value alone, and some are equal.
    assert_same_table(recording.result.to_arrow(), duckdb.sql(text).to_arrow_table(), ordered=number != 11)
    assert not [node.kind for node in recording.nodes if node.style == "in-memory-fallback"]
    in_api()
    in_sql, in_api = in_turns(
        [lambda: morselflow.sql(text, tables).collect(engine="streaming"), in_api], args.turns
    )
    print(f"Q{number:<4}{in_sql * 1000:7.0f} ms{in_api * 1000:7.0f} ms{in_sql / in_api:8.2f}", flush=True)
    return in_sql / in_api


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", type=int, help="query numbers; all by default")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=5)
    args = parser.parse_args()
    with planscope_gallery.dataset(scale=args.scale), morselflow.Config(threads=args.threads):
        tables = planscope_gallery.tpch_tables()
        duckdb = connection(tables)
        print(f"scale {args.scale:g}, {args.threads} threads\n{'query':5}{'SQL':>10}{'API':>10}{'ratio':>8}")
        ratios = [ratio_of(number, tables, duckdb, args) for number in args.queries or range(1, 23)]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    print(f"all {len(ratios)} answers equal DuckDB's, and no plan has a fallback")


if __name__ == "__main__":
    main()
