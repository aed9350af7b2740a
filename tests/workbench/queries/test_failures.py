"""A mistake in a query gives one message, with the cause and the user's line."""

import pytest

from planscope.queries.job import Job, Options
from tests.workbench.runs import FAILING_QUERY, query_file, run_text

START = 'import morselflow as pl\nframe = pl.LazyFrame({"price": [1], "name": ["a"]})\n'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('query = frame.select("prise")', '"prise"'),
        ('query = frame.select(pl.col("name") * pl.col("price"))', "String"),
        ('query = pl.scan_parquet("nowhere.parquet")', "nowhere.parquet"),
        ("query = frame.select(", "SyntaxError: '(' was never closed"),
        ("  query = frame", "IndentationError"),
        ("query = farme", "NameError: name 'farme' is not defined. Did you mean \"frame\"?"),
        ('query = frame.selct("price")', 'Did you mean "select"?'),
        ("query = frame.head(1, 2, 3)", "TypeError"),
        ('import json; json.loads("{")', "JSONDecodeError"),
        ("raise SystemExit(3)", "called exit()"),
        ('import planscope_gallery; planscope_gallery.tpch_path("order")', "no table 'order'"),
    ],
)
def test_a_mistake_names_its_cause_and_line(line, cause):
    job = Job(query_file(START + line + "\n"), Options())
    outcome = job.run().outcome
    assert outcome.status == "error"
    assert cause in outcome.message
    assert outcome.message.endswith(f"at mine.py, line 3: {line.strip()}")
    assert "Traceback" not in outcome.message
    assert job.error_line == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("answer = frame", "must leave a LazyFrame named `query`"),
        ("query = frame.collect()", "Leave out `.collect()`"),
        ("query = [frame, 7]", "a value of type int"),
        ("query = []", "a value of type list"),
        ("import polars; query = [polars.LazyFrame(), pl.LazyFrame()]", "mixes the frames"),
    ],
)
def test_a_file_that_leaves_no_query_is_told_what_it_left(line, cause):
    assert cause in run_text(START + line).outcome.message


def test_a_failure_on_the_data_keeps_the_run_so_far():
    recording = run_text(FAILING_QUERY)
    assert "mine.py, line 3" in recording.outcome.message
    assert [node.kind for node in recording.nodes if node.id == recording.outcome.node] == ["select"]
    assert recording.phases[-1].end_ns is None


def test_a_message_cannot_steer_a_terminal():
    assert "\\x1b[2J" in run_text('raise ValueError("\\x1b[2J")').outcome.message.splitlines()[0]


def test_the_line_shown_is_from_the_latest_text():
    run_text("first")
    assert run_text("second").outcome.message.endswith("line 1: second")
