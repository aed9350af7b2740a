"""Queries are matched by what they are. Each case runs on Polars and on morselflow."""

from itertools import combinations

import polars
import pytest

import morselflow
import planscope
from planscope.analysis.fingerprints import fingerprint_of, likeness
from planscope.analysis.jobs.matching import match_queries
from planscope.queries.job import Job, Options
from planscope.queries.query_file import from_gallery
from planscope.recording.model import Outcome, Source


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    ids = range(60)
    orders = polars.DataFrame(
        {
            "id": ids,
            "customer": [n % 7 for n in ids],
            "region": ["north", "south", "west"] * 20,
            "amount": [n * 1.5 for n in ids],
            "note": [f"v{n}" for n in ids],
        }
    )
    for name in ("orders", "orders-2026-03-02"):
        orders.write_parquet(folder / f"{name}.parquet")
    orders.write_csv(folder / "orders.csv")
    orders.head(50).write_parquet(folder / "refunds.parquet")
    polars.DataFrame({"customer": range(7), "tier": list("abababa")}).write_parquet(folder / "people.parquet")
    return folder


@pytest.fixture(params=[polars, morselflow], ids=["polars", "morselflow"])
def run(request, folder):
    """Record queries that are given as text, each as if from a line of its own."""
    pl = request.param
    names = {name: pl.scan_parquet(folder / f"{name}.parquet") for name in ("orders", "refunds", "people")}
    names["next_day"] = pl.scan_parquet(folder / "orders-2026-03-02.parquet")
    names["as_csv"] = pl.scan_csv(folder / "orders.csv")

    def run(*texts, line=None):
        recordings = [planscope.record(eval(text, {"pl": pl, "c": pl.col, **names})) for text in texts]
        for number, recording in enumerate(recordings, 1):
            recording.source, recording.code = Source(file="job.py", line=line or number), []
        return recordings

    return run


def sides(before, after):
    return [(match.before, match.after) for match in match_queries(before, after)]


TOTALS = "orders.group_by('region').agg(c('amount').sum())"
JOINED = "orders.join(people, on='customer').group_by('tier').agg(c('amount').sum())"
LATEST = "orders.sort('id').unique('customer', keep='last')"
COPY = "orders.select('id', 'note')"

MENDS = [
    (
        "orders.with_columns(v=c('note').map_elements(lambda s: int(s[1:]), return_dtype=pl.Int64))",
        "orders.with_columns(v=c('note').str.slice(1).cast(pl.Int64))",
    ),
    (LATEST, "orders.group_by('customer').agg(pl.all().sort_by('id').last())"),
    (JOINED, JOINED.replace("people", "people.unique('customer')")),
    (JOINED, "people.join(orders, on='customer').group_by('tier').agg(c('amount').sum())"),
    (
        "orders.join(people, how='cross').filter(c('customer') == c('customer_right')).select('id', 'tier')",
        "orders.join(people, on='customer').select('id', 'tier')",
    ),
    ("orders.sort('amount')", "orders"),
    ("orders.sort('amount')", "orders.top_k(5, by='amount')"),
    (TOTALS, TOTALS.replace("orders", "orders.filter(c('id') > 9)")),
    (TOTALS, TOTALS.replace("orders", "next_day")),
    (TOTALS.replace("orders", "as_csv"), TOTALS),
]
UNRELATED = [
    (TOTALS, "orders.group_by('customer').agg(c('amount').sum())"),
    (TOTALS, "orders.group_by('region').agg(c('id').max())"),
    (TOTALS, TOTALS.replace("orders", "refunds")),
    (JOINED, "people.group_by('tier').len()"),
    (JOINED, COPY),
    (LATEST, COPY),
    ("orders.sort('amount')", "orders.filter(c('region') == 'west')"),
    ("orders.sort('amount')", "orders.filter(c('amount') > 30)"),
    ("orders.sort('amount')", "orders.select(pl.len())"),
    (TOTALS, "pl.LazyFrame({'region': ['north'], 'amount': [1.0]})"),
]


@pytest.mark.parametrize(("old", "new"), MENDS)
def test_a_mended_query_matches(run, old, new):
    assert sides(run(old), run(new)) == [([0], [0])]


@pytest.mark.parametrize(("one", "other"), UNRELATED)
def test_an_unrelated_query_on_the_same_line_does_not(run, one, other):
    assert sides(run(one), run(other)) == [([], [0]), ([0], [])]


def test_moved_queries_keep_their_partners(run):
    north, west = (f"orders.filter(c('region') == '{name}')" for name in ("north", "west"))
    before, after = run(TOTALS, north, west, JOINED), run(JOINED, COPY, west, north, TOTALS)
    assert sides(before, after) == [([3], [0]), ([], [1]), ([2], [2]), ([1], [3]), ([0], [4])]


def test_a_killed_query_goes_with_its_mend_and_not_with_the_last_query(run):
    [killed] = run(JOINED)
    killed.outcome = Outcome(status="killed")
    after = run(TOTALS, JOINED.replace("people", "people.unique('customer')"), COPY)
    assert sides([killed], after) == [([], [0]), ([0], [1]), ([], [2])]


def test_a_loop_is_one_query_whose_rounds_pair_by_their_values(run):
    def loop(*customers):
        return run(*(f"orders.filter(c('customer') == {n}).sort('id')" for n in customers), line=9)

    [match] = match_queries(loop(1, 2, 3), loop(3, 4, 5, 1))
    assert match == ([0, 1, 2], [0, 1, 2, 3], [(0, 3), (2, 0)])
    [match] = match_queries(loop(1, 2), loop(5, 6))
    assert match.pairs == [(0, 0), (1, 1)]


def test_a_query_that_now_runs_in_pieces_goes_with_all_of_them_and_pairs_with_none(run):
    pieces = (JOINED.replace("orders", f"orders.filter(c('customer') % 2 == {n})") for n in range(2))
    assert match_queries(run(JOINED), run(*pieces, line=4)) == [([0], [0, 1], [])]


def test_the_queries_of_one_helper_are_not_a_loop(run):
    assert sides(run(TOTALS, LATEST, line=3), run(LATEST, TOTALS, line=3)) == [([1], [0]), ([0], [1])]


def test_a_query_matches_itself_on_the_other_engine(folder):
    def queries(pl):
        names = {name: pl.scan_parquet(folder / f"{name}.parquet") for name in ("orders", "people")}
        return [planscope.record(eval(text, {"c": pl.col, **names})) for text in (TOTALS, JOINED, LATEST)]

    assert sides(queries(polars), queries(morselflow)[::-1]) == [([2], [0]), ([1], [1]), ([0], [2])]


def test_each_tpch_query_is_like_its_sql_and_like_no_other():
    names = [f"{language}/q{number:02}" for language in ("tpch", "sql") for number in range(1, 23)]
    plans = {name: fingerprint_of(Job(from_gallery(name), Options(scale=0.01)).plan()) for name in names}
    alike = [(one, other) for one, other in combinations(names, 2) if likeness(plans[one], plans[other])]
    assert alike == list(zip(names[:22], names[22:], strict=True))
