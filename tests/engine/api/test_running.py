"""The ways to run a query, or to look at it without running it."""

import threading

import polars
import pygraphviz
import pytest

import morselflow as pl
import planscope
from morselflow.exceptions import InvalidOperationError, SchemaError


def numbers(rows=10):
    return pl.LazyFrame({"n": range(rows)})


def unstreamable():
    return numbers(2).map_batches(
        lambda frame: frame.with_columns(twice=pl.col("n") * 2), validate_output_schema=False
    )


def test_auto_falls_back_as_a_whole_and_says_so(monkeypatch, capsys):
    monkeypatch.setenv("MORSELFLOW_VERBOSE", "1")
    recording = planscope.record(unstreamable())
    assert recording.result.rows() == [(0, 0), (1, 2)]
    [node] = recording.nodes
    assert node.style == "in-memory-fallback"
    assert "validate_output_schema=False" in node.reason
    assert f"falling back: the engine {node.reason}" in capsys.readouterr().err


def test_streaming_never_falls_back_as_a_whole():
    with pytest.raises(InvalidOperationError, match="cannot be streamed: with validate_output_schema=False"):
        unstreamable().collect(engine="streaming")


def test_later_steps_get_the_columns_that_they_were_planned_for():
    assert unstreamable().select(pl.col("n").sum()).collect().item() == 1
    with pytest.raises(SchemaError, match='expects "n"'):
        numbers().map_batches(lambda frame: frame.rename({"n": "m"}), validate_output_schema=False).sort(
            "n"
        ).collect()


@pytest.mark.parametrize("error", [NotImplementedError, InvalidOperationError])
def test_any_other_error_passes_through_auto_without_a_second_try(error):
    calls = []

    def fail(frame):
        calls.append(frame)
        raise error("mine")

    with pytest.raises(error, match="mine"):
        numbers().map_batches(fail).collect()
    assert len(calls) == 1


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
def test_collect_all_computes_what_is_shared_once(engine, tmp_path):
    seen = []
    shared = numbers().select(pl.col("n").map_elements(lambda n: seen.append(n) or n, pl.Int64))
    queries = [shared.sum(), shared.sink_csv(tmp_path / "n.csv", lazy=True), shared.tail(1)]
    total, written, last = pl.collect_all(queries, engine=engine)
    assert (total.item(), written.shape, last.item()) == (45, (0, 0), 9)
    assert sorted(seen) == list(range(10))
    assert (tmp_path / "n.csv").read_text().split() == ["n", *map(str, range(10))]


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
def test_collect_batches_gives_chunks_in_order(engine):
    with pl.Config(morsel_rows=3):
        batches = numbers().collect_batches(chunk_size=4, engine=engine)
    assert [batch["n"].to_list() for batch in batches] == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]


def test_collect_batches_waits_for_its_reader_and_stops_with_it():
    seen, threads = [], threading.active_count()
    with pl.Config(morsel_rows=1, threads=2):
        batches = numbers(1000).select(pl.col("n").map_elements(seen.append, pl.Int64)).collect_batches()
    next(batches)
    batches.close()
    assert 0 < len(seen) < 20
    assert threading.active_count() == threads


def test_collect_batches_raises_the_querys_error():
    with pytest.raises(InvalidOperationError, match="cannot be cast"):
        list(numbers(300).cast(pl.Int8).collect_batches())


def test_a_callback_stops_the_query_by_returning_true():
    sizes = []
    with pl.Config(morsel_rows=2):
        numbers(1000).sink_batches(lambda batch: sizes.append(batch.height) or len(sizes) == 3)
    assert sizes == [2, 2, 2]


def test_the_schema_is_known_without_running():
    query = numbers().map_batches(pytest.fail).with_columns(d=pl.col("n").cast(pl.Decimal(9, 2)))
    assert query.collect_schema() == {"n": pl.Int64, "d": pl.Decimal(9, 2)}
    assert query.collect_schema()["d"] == pl.Decimal


def test_show_graph_draws_either_plan(tmp_path):
    query = numbers().sort("n").head(2)

    def titles(**options):
        graph = pygraphviz.AGraph(string=query.show_graph(raw_output=True, **options))
        return [node.attr["label"].split("\\n")[0] for node in graph.nodes()]

    assert titles() == ["in-memory-source", "top-k", "in-memory-sink"]
    assert titles(optimized=False) == ["in-memory-source", "sort", "slice", "in-memory-sink"]
    assert titles(plan_stage="ir") == ["table", "sort", "sink"]
    query.show_graph(output_path=tmp_path / "plan.png")
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")
    assert ">top&#45;k<" in query.show_graph()._repr_svg_()


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
@pytest.mark.parametrize(
    "relying_on_order",
    [
        lambda q: q.set_sorted("n").group_by("n").len(),
        lambda q: q.group_by_dynamic("n", every="2i").len(),
        lambda q: q.rolling("n", period="2i").len(),
        lambda q: q.merge_sorted(numbers(), "n"),
        lambda q: numbers().join_asof(q, on="n"),
    ],
)
def test_unsorted_input_is_an_error_and_not_a_wrong_answer(relying_on_order, engine):
    with pl.Config(morsel_rows=2), pytest.raises(InvalidOperationError, match="needs its input sorted by"):
        relying_on_order(pl.LazyFrame({"n": [1, 5, 2, 6]})).collect(engine=engine)


def test_a_result_goes_to_other_libraries_and_prints():
    frame = pl.DataFrame({"n": [1, None], "text\n": ["a\tb", None]})
    assert polars.DataFrame(frame).rows() == frame.rows() == [(1, "a\tb"), (None, None)]
    assert repr(frame).splitlines() == [
        "shape: (2, 2)",
        "    n  text\\n",
        "Int64  String",
        "─────  ──────",
        "    1  a\\tb",
        " null  null",
    ]


def test_a_dataframe_and_a_series_borrow_the_lazy_methods():
    frame = pl.DataFrame({"g": ["a", "b", "a"], "n": [1, 2, 3]})
    assert frame.group_by("g").agg(pl.col("n").sum()).sort("g").rows() == [("a", 4), ("b", 2)]
    assert ((frame["n"] * 2).to_list(), frame["n"].max(), (10 - frame["n"] > 8).sum()) == ([2, 4, 6], 3, 1)
    with pytest.raises(AttributeError, match="'DataFrame' object has no attribute 'transpose'"):
        frame.transpose  # noqa: B018


def test_a_dataframe_gives_its_columns_as_a_dict():
    frame = pl.DataFrame({"n": [1, None]})
    assert frame.to_dict(as_series=False) == {"n": [1, None]}
    assert frame.to_dict()["n"].to_list() == [1, None]
    assert (frame.is_empty(), frame.head(0).is_empty()) == (False, True)
