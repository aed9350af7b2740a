"""The input rows that made a query fail."""

import pickle

import pytest

import morselflow as pl
import planscope

TEXTS = pl.LazyFrame({"id": range(12), "text": ["x" if n in (5, 7) else str(n) for n in range(12)]})
NUMBER = pl.col("text").cast(pl.Int64)


def failed(query):
    with pl.Config(threads=1, morsel_rows=4), planscope.debug(query) as run:
        with pytest.raises((pl.exceptions.PolarsError, ValueError)) as caught:
            run.resume()
        with pytest.raises(type(caught.value)):
            run.finish()
    assert caught.value.recording.outcome.node == run.failure.node
    assert caught.value.rows is run.failure.rows
    return caught.value, run.failure


@pytest.mark.parametrize(
    "query",
    [
        TEXTS.with_columns(number=NUMBER),
        TEXTS.filter(NUMBER > 3),
        TEXTS.group_by("id").agg(NUMBER.sum()),
        TEXTS.with_columns(NUMBER.rank().over("id")),
        TEXTS.join(TEXTS, left_on=NUMBER, right_on="id"),
    ],
    ids=["select", "filter", "group-by", "window", "join"],
)
def test_an_expression_is_narrowed_to_the_rows_that_fail(query):
    error, failure = failed(query)
    assert failure.exact
    assert failure.rows["text"].to_list() == ["x", "x"]
    assert error.__notes__[-1].startswith("It failed on 2 input rows:")


def test_a_function_s_row_is_found_without_calling_it_again():
    calls = []

    def parse(text):
        calls.append(text)
        return int(text)

    _, failure = failed(TEXTS.with_columns(pl.col("text").map_elements(parse, return_dtype=pl.Int64)))
    assert (failure.exact, failure.rows.rows()) == (True, [(5, "x")])
    assert calls == ["0", "1", "2", "3", "4", "x"]


def refuse_x(frame):
    if "x" in frame["text"].to_list():
        raise ValueError("an x")
    return frame


@pytest.mark.parametrize(("streamable", "ids"), [(True, range(4, 8)), (False, range(12))])
def test_otherwise_it_is_all_that_the_node_was_working_on(streamable, ids):
    _, failure = failed(TEXTS.map_batches(refuse_x, streamable=streamable))
    assert (failure.exact, failure.rows["id"].to_list()) == (False, list(ids))


def test_the_rows_are_neither_recorded_nor_pickled():
    query = pl.LazyFrame({"text": ["x"], "secret": ["hidden"]})
    query = query.with_columns(NUMBER)
    error, failure = failed(query)
    assert failure.rows.rows() == [("x", "hidden")]
    assert "hidden" not in error.recording.model_dump_json()
    with pytest.raises(pl.exceptions.InvalidOperationError) as caught:
        query.collect()
    assert b"hidden" not in pickle.dumps(caught.value)
