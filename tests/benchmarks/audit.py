"""An audit's time beside its query's, on TPC-H: `uv run python -m tests.benchmarks.audit`.

The two run in turn, after a run of each to warm up. A time is the median of those turns. The audit's covers
reading the query as it was written and all its passes, but not the query's own run. With --memory-limit,
each runs once more in a process of its own, whose peak memory is printed.
"""

import argparse
from contextlib import contextmanager
from importlib import import_module

import morselflow
import planscope_gallery
from planscope.data.audit.running import audit_of
from planscope.data.written.reading import as_written
from tests.benchmarks.measuring import in_new_process, in_turns, peak_megabytes, summary
from tests.support.gallery import gallery_query

FORMS = ("morselflow", "sql", "polars")


@contextmanager
def actions(form, number, args):
    """The query's run, and its audit."""
    settings = morselflow.Config(threads=args.threads, memory_limit=args.memory_limit)
    with planscope_gallery.dataset(scale=args.scale), settings:
        if form == "sql":
            query = morselflow.sql(
                planscope_gallery.source(f"sql/q{number:02}"), planscope_gallery.tpch_tables()
            )
        else:
            query = gallery_query(f"tpch/q{number:02}", import_module(form))

        def audit():
            result = audit_of(as_written(query), None, lambda *_: None)
            assert result["audit"]["failed"] == 0, result["notes"]

        yield (lambda: query.collect(engine="streaming")), audit


def peak_of(which, form, number, args):
    with actions(form, number, args) as both:
        both[which]()
    return peak_megabytes()


def ratio_of(form, number, args):
    with actions(form, number, args) as both:
        in_turns(both, 1)
        query, audit = in_turns(both, args.turns)
    line = f"Q{number:<4}{query * 1000:7.0f} ms{audit * 1000:7.0f} ms{audit / query:8.2f}"
    if args.memory_limit:
        line += "".join(f"{in_new_process(peak_of, which, form, number, args):8.0f} MB" for which in (0, 1))
    print(line, flush=True)
    return audit / query


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", type=int, help="query numbers; all by default")
    parser.add_argument("--form", choices=FORMS, action="append", help="all by default")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=2, help="morselflow's; Polars has POLARS_MAX_THREADS")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--memory-limit", help="morselflow's, such as 256MB")
    args = parser.parse_args()
    for form in args.form or FORMS:
        peaks = f"{'its peak':>11}{'audit peak':>11}" if args.memory_limit else ""
        print(f"\n{form}, scale {args.scale:g}\n{'':5}{'query':>10}{'audit':>10}{'ratio':>8}{peaks}")
        print(summary({f"Q{n}": ratio_of(form, n, args) for n in args.queries or range(1, 23)}))


if __name__ == "__main__":
    main()
