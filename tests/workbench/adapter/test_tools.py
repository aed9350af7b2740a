"""`record`, `debug` and `planscope record` on Polars' frames, with morselflow as the engine."""

import subprocess
import sys
from contextlib import ExitStack

import polars as pl
import pytest

import morselflow
import planscope
from planscope.adapter.script import run_on_morselflow
from planscope.queries.job import Job, Options
from planscope.queries.query_file import QueryFile
from planscope.recording.redaction import redacted

JOB = """\
import polars as pl

pl.DataFrame({"k": range(30_000)}).with_columns(g=pl.col("k") % 3).write_parquet("lines.parquet")
promos = pl.LazyFrame({"g": [0, 1, 2] * 10, "off": range(30)})
best = (
    pl.scan_parquet("lines.parquet")
    .join(promos, on="g")
    .sort("off", descending=True)
    .unique("k", keep="first")
    .with_columns(band=pl.col("off").cut([27]))
)
best.sink_parquet(pl.PartitionBy("out", key="g"), mkdir=True)
print(pl.scan_parquet("out").select(pl.col("off").sum()).collect(engine="streaming").item())
"""


def orders():
    return pl.LazyFrame({"id": [1, 2, 3, 4], "city": ["Oslo", "Rome", None, "Oslo"], "price": [5, -2, 7, 1]})


def command(*arguments, folder):
    line = [sys.executable, "-m", "planscope", "record", "job.py", "-o", "runs", *arguments]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)


def test_nodes_have_the_users_lines_and_the_optimizer_has_the_query_as_written():
    with planscope.watch():
        first = sys._getframe().f_lineno + 1
        rows = orders().sort("price")
        rows = rows.filter(pl.col("city").is_in(["Oslo", "Rome"]))
        groups = rows.group_by("city")
        query = groups.agg(pl.col("price").sum())
    recording = planscope.record(query, engine="morselflow", keep_rows=2)
    assert isinstance(recording.result, pl.DataFrame)
    assert [(node.kind, node.source.line - first) for node in recording.nodes[1:4]] == [
        ("filter", 1),
        ("sort", 0),
        ("group-by", 2),
    ]
    assert recording.nodes[1].detail == ['col("city").is_in(["Oslo", "Rome"])']
    assert [step.method for step in recording.steps] == ["LazyFrame", "sort", "filter", "group_by", "agg"]
    assert "predicate_pushdown" in [step.rule for step in recording.optimizer.steps if step.plan]
    assert recording.kept.pipes
    assert recording.nodes[2].metrics.peak_bytes > 0


def test_a_frame_built_out_of_sight_has_no_lines():
    recording = planscope.record(orders().with_row_index().filter(pl.col("id") > 1), engine="morselflow")
    assert {(node.source, *node.other_sources) for node in recording.nodes} == {(None,)}


def test_values_from_data_are_only_counted_and_redaction_keeps_who_evaluated_what():
    cities = orders().collect()["city"].to_list()
    with planscope.watch():
        query = orders().filter(
            pl.col("city").is_in(cities), pl.col("city").str.find_many(cities[:1]).is_not_null()
        )
    recording = planscope.record(query, engine="morselflow")
    assert "Oslo" not in recording.model_dump_json(exclude={"code"})
    bare = redacted(recording)
    assert bare.engine.adapted_from == recording.engine.adapted_from
    assert ["str.find_many"] in [node.delegated for node in bare.nodes]


@pytest.mark.parametrize(
    "condition", [pl.col("price") < 0, pl.col("price").erf() < 0, morselflow.col("price") < 0], ids=str
)
def test_the_debugger_stops_at_a_row(condition):
    with planscope.debug(orders().group_by("city").agg(pl.col("price").sum(), pl.col("id").min())) as run:
        run.break_on(rows=condition, pipe="p1")
        assert run.resume().rows.rows() == [(2, "Rome", -2)]
        assert isinstance(run.finish().result, pl.DataFrame)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (pl.col("prise") < 0, 'not carry a column "prise". Did you mean "price"'),
        (pl.col("price") + 1, "must be Boolean"),
        (pl.col("price").peak_max(), "must go row by row"),
    ],
)
def test_a_condition_that_cannot_be_watched_is_refused(condition, message):
    with planscope.debug(orders()) as run, pytest.raises(morselflow.exceptions.PolarsError, match=message):
        run.break_on(rows=condition)


def test_a_query_file_keeps_its_import_and_its_error_has_a_line():
    def run(last_line):
        text = f"import polars as pl\nrows = pl.LazyFrame({{'s': ['x']}})\n{last_line}\n"
        job = Job(QueryFile(name="q", file="q.py", text=text), Options(engine="morselflow"))
        return job.run(), job.error_line

    recording, _ = run("query = rows.select(pl.col('s').str.encode('hex'))")
    assert (recording.engine.name, recording.result.item()) == ("morselflow", "78")
    for faulty in ("query = rows.select('t')", "query = rows.cast(pl.Int8)"):
        recording, line = run(faulty)
        assert line == 3
        assert recording.outcome.message.count("q.py, line 3") == 1


def test_an_unchanged_script_runs_on_morselflow_and_spills(tmp_path, monkeypatch):
    (tmp_path / "job.py").write_text(JOB)
    monkeypatch.setenv("MORSELFLOW_MEMORY_LIMIT", "8MB")
    ran = command("--engine", "morselflow", folder=tmp_path)
    assert (ran.returncode, ran.stdout) == (0, f"{10_000 * (27 + 28 + 29)}\n")
    *_, first, second = map(planscope.load, sorted((tmp_path / "runs").glob("0*.json")))
    assert first.engine.name == second.engine.name == "morselflow"
    spilling = {(node.kind, node.source.line) for node in first.nodes if node.metrics.spilled_bytes}
    assert spilling == {("sort", 8), ("group-by", 9)}


def test_in_a_script_a_large_table_is_not_serialized(monkeypatch):
    table = pl.DataFrame({"k": range(200_000)})
    monkeypatch.setattr(pl.DataFrame, "deserialize", lambda _: pl.DataFrame())
    with ExitStack() as undo, planscope.watch() as seen:
        run_on_morselflow(undo)
        query = table.lazy().select(pl.col("k").sum())
        table[0, "k"] = 5
        assert query.collect(engine="in-memory").item() == sum(range(200_000))
        assert table.filter(pl.col("k") == 5).height == 2
    [recording] = seen.recordings
    assert (recording.nodes[0].kind, recording.nodes[0].steps) == ("in-memory-source", ["s1"])


def test_a_python_without_the_adapter_is_refused_before_the_script_runs(tmp_path):
    (tmp_path / "job.py").write_text("print('ran')")
    (python := tmp_path / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    python.chmod(0o755)
    ran = command("--engine", "morselflow", "--python", str(python), folder=tmp_path)
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "needs planscope and Polars 2.2" in " ".join(ran.stderr.split())
