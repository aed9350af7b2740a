"""`why` and `why_not` on seeded plans, against plain Python that keeps each row's origins."""

import random

import polars
import pytest

import morselflow
import planscope
from planscope.data.frames import table_of
from tests.support.random_plans import Plan
from tests.support.traced_plans import Chain

ENGINES = pytest.mark.parametrize("pl", [morselflow, polars])
SEEDS = range(24)


def built(chain, pl):
    with planscope.watch():
        return chain.build(pl)


@ENGINES
def test_why_gives_exactly_a_rows_origins_and_they_make_it_again(pl):
    traced = 0
    for seed in SEEDS:
        chain = Chain(seed)
        if not chain.outputs[-1]:
            continue
        k, v, *_ = min(chain.outputs[-1], key=lambda row: (row.v, row.k or 0))
        query, _ = chain.build(pl)

        trace = planscope.why(query, pl.col("k").eq_missing(k) & (pl.col("v") == v))

        alike = [row for row in chain.outputs[-1] if (row.k, row.v) == (k, v)]
        found = {(table, row) for table, source in enumerate(trace.sources) for row in source.row_numbers}
        assert found == {origin for row in alike for origin in row.parts | row.read}, chain
        assert trace.rows.rows() == [(k, v)] * len(alike), chain
        again, _ = chain.build(pl, [table_of(source.rows) for source in trace.sources])
        assert (k, v) in again.collect().rows(), chain
        traced += 1
    assert traced > len(SEEDS) / 2


@ENGINES
def test_why_not_names_the_first_step_whose_output_lacks_the_row(pl):
    lines = []
    for seed in SEEDS:
        chain = Chain(seed)
        query, tables = built(chain, pl)
        number = seed % chain.tables[0].num_rows
        lacking = (n for n, rows in enumerate(chain.outputs) if all((0, number) not in r.parts for r in rows))

        lost = planscope.why_not(query, tables[0], pl.int_range(pl.len()) == number)

        lines.append(lost and lost.source.line)
        assert lines[-1] == next((step + 1 for step in lacking), None), chain
    assert {None, 1, 2, 3} <= set(lines)


@ENGINES
def test_on_awkward_plans_the_rows_at_each_step_are_that_steps_own(pl):
    for seed in SEEDS:
        plan = Plan(random.Random(seed).choice, heights=(4, 7, 10))
        query = plan.build(pl)

        trace = planscope.why(query, pl.int_range(pl.len()) < 2)

        assert planscope.compare(trace.rows, query.collect().head(2)).same_rows or trace.stops, plan
        for step, rows in zip(trace.steps, trace.heads(10_000), strict=True):
            assert step.count == len(rows), plan
            assert not len(planscope.compare(rows, step._operation.frame.collect()).only_a), plan
