"""`planscope.record` with Polars' frames, query files with them, and output that does not fit."""

import os
import sys
from dataclasses import replace
from types import ModuleType

import msgpack
import polars as pl
import pytest
from polars.lazyframe.engine import _LocalEngine

import planscope
from morselflow.exceptions import ConfigError
from planscope.analysis.blocked import waits_of
from planscope.analysis.compare import compare
from planscope.analysis.findings import findings_of
from planscope.capture.polars.assembly import recording_of
from planscope.capture.polars.in_process import PolarsRecorder
from planscope.capture.polars.log import Passage
from planscope.queries.job import Job, Options
from planscope.queries.query_file import from_gallery
from planscope.recording.redaction import redacted
from planscope.render.trace import trace as perfetto_trace
from tests.support.comparing import assert_same
from tests.support.polars_runs import assert_fully_attributed
from tests.workbench.runs import SCALE, query_file

FRUIT = pl.LazyFrame({"name": ["pear", "plum", "pear"], "grams": [180, 60, 150]})
QUERY = (
    FRUIT.filter(pl.col("name") != "secret").group_by("name").agg(total=pl.col("grams").sum()).sort("name")
)


def state_of_the_process():
    stderr = os.fstat(2)
    return dict(os.environ), dict(vars(_LocalEngine)), pl.Config.state(), (stderr.st_dev, stderr.st_ino)


def test_it_records_and_puts_everything_back(capfd, monkeypatch):
    client = ModuleType("polars_nanook")
    monkeypatch.setitem(sys.modules, "polars_nanook", client)
    before = state_of_the_process()
    recording = planscope.record(QUERY)
    with pytest.raises(pl.exceptions.InvalidOperationError) as caught:
        planscope.record(FRUIT.select(pl.col("name").cast(pl.Int8)))
    assert state_of_the_process() == before and sys.modules["polars_nanook"] is client
    assert QUERY.collect().rows() == recording.result.rows() == [("pear", 330), ("plum", 60)]
    assert capfd.readouterr() == ("", "")

    assert_fully_attributed(recording)
    assert recording.source.file == __file__
    [group_by] = (node for node in recording.nodes if node.kind == "group-by")
    assert group_by.detail == ["keys: name", 'total = col("grams").sum()'] and "_POLARS_TMP" in group_by.label
    assert group_by.facts["groups"] == "2" and "memory granted" in group_by.facts
    assert caught.value.recording.outcome.status == "error"


def test_polars_own_variables_keep_working(tmp_path, capfd):
    os.environ["POLARS_VISUALIZE_PHYSICAL_PLAN"] = str(tmp_path / "own.dot")
    try:
        with pl.Config(verbose=True):
            recording = planscope.record(QUERY)
    finally:
        del os.environ["POLARS_VISUALIZE_PHYSICAL_PLAN"]
    (tmp_path / "own.log").write_text(capfd.readouterr().err)
    saved = planscope.load(tmp_path / "own.dot", log=tmp_path / "own.log")
    assert [(phase.running, phase.ports) for phase in saved.phases] == [
        (phase.running, phase.ports) for phase in recording.phases
    ]


def test_every_view_of_a_recording_works():
    recording = planscope.record([QUERY, FRUIT.join(QUERY, on="name")])
    assert [frame.height for frame in recording.result] == [2, 3]
    assert any(
        "which is folding rows into groups" in cause for cause in waits_of(recording)[0].causes.values()
    )
    assert "data-viewer" in recording.to_html() and "group-by" in perfetto_trace(recording)
    assert "secret" in recording.model_dump_json() and "secret" not in redacted(recording).model_dump_json()


def test_a_budget_for_spilling_is_suggested_unless_there_is_one(monkeypatch):
    assert "With POLARS_OOC_MEMORY_BUDGET_MB=" in planscope.record(FRUIT).engine.how_to_spill
    monkeypatch.setenv("POLARS_OOC_MEMORY_BUDGET_MB", "90000")
    assert "was 90000" in planscope.record(FRUIT).engine.how_to_spill


@pytest.mark.parametrize(
    ("query", "title"),
    [
        (FRUIT.group_by("name").map_groups(lambda rows: rows, None), "The map_groups"),
        (
            FRUIT.select(pl.col("grams").rolling_sum_by(pl.col("grams") + 1, "3i")),
            "The call of rolling_sum_by()",
        ),
    ],
)
def test_a_fallback_is_named_after_what_the_user_wrote(query, title):
    assert f"{title} falls back to memory" in [each.title for each in findings_of(planscope.record(query))]


def test_counting_a_csv_file_is_red_but_no_fault(tmp_path):
    FRUIT.sink_csv(tmp_path / "fruit.csv")
    recording = planscope.record(pl.scan_csv(tmp_path / "fruit.csv").select(pl.len()))
    [red] = (node for node in recording.nodes if node.style == "in-memory-fallback")
    assert red.detail == ["count", f"rows of: {tmp_path / 'fruit.csv'}"] and red.metrics.rows_in == 0
    assert findings_of(recording) == findings_of(redacted(recording)) == []


def test_rows_cannot_be_kept():
    with pytest.raises(ConfigError, match="keep_rows needs morselflow"):
        planscope.record(QUERY, keep_rows=5)


def test_one_text_runs_on_both_engines():
    ours, theirs = (
        Job(from_gallery("tpch/q03"), Options(scale=SCALE, engine=engine)).run()
        for engine in ("morselflow", "polars")
    )
    assert (ours.engine.name, theirs.engine.name, theirs.source) == ("morselflow", "polars", None)
    assert_same(ours.result, theirs.result)
    joins = [change for change in compare(ours, theirs).nodes if change.kind == "equi-join"]
    assert [(change.rows_out.delta, bool(change.a and change.b)) for change in joins] == [(0, True)] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [({"threads": 999}, "POLARS_MAX_THREADS"), ({"disabled_rules": ["top_k"]}, "a setting of morselflow")],
)
def test_a_query_file_refuses_what_polars_cannot_be_given(options, message):
    file = query_file("import polars as pl\nquery = pl.LazyFrame({'n': [2, 3, 1] * 30}).sort('n')")
    assert message in Job(file, Options(**options)).run().outcome.message
    assert [node.kind for node in Job(file, Options()).plan().nodes] == ["in-memory-source", "sort"]


def test_a_version_without_an_observer_keeps_its_plan_and_its_phases(monkeypatch):
    monkeypatch.delattr(pl._plr, "set_query_monitoring")
    recording = planscope.record(QUERY)
    assert recording.phases[-1].running == [] and "no observer" in recording.notes[0]
    assert {node.metrics.rows_out for node in recording.nodes} == {None}


def without_the_second_update(passages):
    lines = "".join(passage.text for passage in passages).splitlines()
    return list(map(Passage, lines[:3] + lines[5:]))


def miscounted(metrics):
    snapshot = msgpack.unpackb(metrics)
    snapshot["nodes"][0]["total_state_updates"] += 1
    return msgpack.packb(snapshot)


@pytest.mark.parametrize(
    ("part", "damage", "note", "has_phases", "has_metrics"),
    [
        ("log", without_the_second_update, "log does not fit", False, True),
        ("log", lambda _: [], "log does not fit", False, True),
        ("metrics", miscounted, "state updates that Polars counted", False, True),
        ("metrics", lambda _: msgpack.packb({"new": 1}), "metrics are left out", True, False),
        ("physical", lambda _: b"\xc1", "properties, such as file names, are left out", True, True),
        ("dot", lambda dot: dot[:300], "kinds and colours are inferred", True, True),
    ],
)
def test_what_does_not_fit_is_dropped_and_the_plan_is_kept(part, damage, note, has_phases, has_metrics):
    recorder = PolarsRecorder()
    whole = recorder.run(QUERY)
    [entry] = recorder._listener.session.entries
    recording = recording_of(replace(entry.trace, **{part: damage(getattr(entry.trace, part))}))
    assert [node.style for node in recording.nodes] == [node.style for node in whole.nodes]
    assert note in " ".join(recording.notes)
    assert (bool(recording.phases), recording.nodes[0].metrics.rows_out is not None) == (
        has_phases,
        has_metrics,
    )


def with_a_long_expression():
    return FRUIT.with_columns(known=pl.any_horizontal(pl.col("name") == f"{n:0>900}" for n in range(80)))


def with_filters_that_merge_into_one():
    frame = FRUIT
    for number in range(100):
        frame = frame.with_columns(pl.col("grams") + 10**15).filter(pl.col("grams") > number)
        frame = frame.join(FRUIT.select("name").unique(), on="name", how="semi")
    return frame


@pytest.mark.parametrize("build", [with_a_long_expression, with_filters_that_merge_into_one])
def test_a_plan_that_polars_cannot_draw_still_runs_and_is_recorded(build):
    with planscope.watch() as seen:
        assert build().collect(engine="streaming").height == 3
    for recording in (*seen.recordings, planscope.record(build())):
        assert recording.outcome.status == "ok" and recording.nodes
        assert "The nodes have no labels, and their kinds and colours are inferred." in recording.notes
