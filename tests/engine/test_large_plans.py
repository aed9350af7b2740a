"""Long, deep and wide plans run under Python's usual recursion limit. Past our limits they are refused."""

import pytest

import morselflow as pl
from morselflow.exceptions import InvalidOperationError
from tests.support.large_plans import SHAPES

SIZE = 1100


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
@pytest.mark.parametrize("shape", SHAPES)
def test_it_runs(shape, engine):
    query, last_value = SHAPES[shape](SIZE)
    assert query.collect(engine=engine).item(-1, -1) == last_value
    assert query.explain().startswith("SINK")


def test_an_expression_that_doubles_at_each_step_is_computed_once_a_step():
    value = pl.col("a")
    for _ in range(60):
        value = value + value
    assert pl.LazyFrame({"a": [1]}).select(value).collect().item() == 2**60


def test_the_limits_are_refused_where_they_are_passed():
    value, frame = pl.col("a"), pl.LazyFrame({"a": [1]})
    with pytest.raises(InvalidOperationError, match=r"nested more than 10,000 deep\n.*value = value \+ 1"):
        for _ in range(10_000):
            value = value + 1
    with pytest.raises(InvalidOperationError, match=r"more than 10,000 steps in a row\n.*frame.head"):
        for _ in range(10_000):
            frame = frame.head()
