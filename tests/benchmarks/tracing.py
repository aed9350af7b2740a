"""`why` beside the query that it traces: `uv run python -m tests.benchmarks.tracing [queries]`.

For each TPC-H query, the middle row of the result is traced, as by a click on it. `why` finds the rows at
every step. "shown" also reads the first 50 of them at each step, as the page does. Times are medians.

With --memory-limit, each trace also runs in a new process under that limit, beside the query alone.
"""

import argparse
import importlib

import morselflow
import planscope
import planscope_gallery
from planscope.data.frames import table_of
from planscope.data.tracing.picking import same_values
from tests.benchmarks.measuring import in_new_process, in_turns, peak_megabytes, summary
from tests.support.gallery import gallery_query

ENGINES = ("morselflow", "sql", "polars")
SHOWN_ROWS = 50


def actions(engine, number):
    """The query, its trace, and its trace as the page shows it."""
    pl = importlib.import_module("polars" if engine == "polars" else "morselflow")
    if engine == "sql":
        query = pl.sql(planscope_gallery.source(f"sql/q{number:02}"), planscope_gallery.tpch_tables())
    else:
        query = gallery_query(f"tpch/q{number:02}", pl)
    result = query.collect(engine="streaming")
    condition = same_values(pl, table_of(result).slice(len(result) // 2, 1)) if len(result) else None

    def trace():
        found = planscope.why(query, condition)
        assert found.steps[-1].count or not len(result)
        assert not found.stops
        return found

    return lambda: query.collect(engine="streaming"), trace, lambda: trace().heads(SHOWN_ROWS)


def peak_of(engine, number, action, args):
    settings = morselflow.Config(threads=args.threads, memory_limit=args.memory_limit)
    with planscope_gallery.dataset(scale=args.scale), settings:
        actions(engine, number)[action]()
    return peak_megabytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", type=int, help="query numbers; all by default")
    parser.add_argument("--engine", choices=ENGINES, action="append")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--memory-limit", help="such as 256MB; for morselflow")
    args = parser.parse_args()
    for engine in args.engine or ENGINES:
        print(f"{engine}, scale {args.scale:g}\n{'':5}{'query':>10}{'why':>8}{'shown':>8}")
        traced, shown = {}, {}
        for number in args.queries or range(1, 23):
            with planscope_gallery.dataset(scale=args.scale), morselflow.Config(threads=args.threads):
                plain, *others = in_turns(actions(engine, number), args.turns)
            name = f"Q{number}"
            traced[name], shown[name] = (seconds / plain for seconds in others)
            line = f"{name:5}{plain * 1000:7.0f} ms{traced[name]:8.2f}{shown[name]:8.2f}"
            if args.memory_limit and engine != "polars":
                alone, tracing = (in_new_process(peak_of, engine, number, each, args) for each in (0, 2))
                line += f"   peak {alone:,.0f} MB alone, {tracing:,.0f} MB shown"
            print(line, flush=True)
        print(f"why: {summary(traced)}\nshown: {summary(shown)}\n")


if __name__ == "__main__":
    main()
