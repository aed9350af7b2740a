"""Asking for an audit: `record`, `watch`, and the commands' --audit."""

import json
import os
import subprocess
import sys
from pathlib import Path

import polars
import pytest

import morselflow
import planscope
from planscope.analysis.findings import findings_of
from planscope.recording.redaction import redacted
from planscope.recording.writing import to_json

ENGINES = pytest.mark.parametrize("pl", [morselflow, polars], ids=["morselflow", "polars"])
OLDER_POLARS = os.environ.get("OLDER_POLARS")

JOB = """\
import {engine} as pl
orders = pl.LazyFrame({{"customer": [1, 1, 2, 3, 3, None], "amount": [1, 2, 3, 4, 5, 6]}})
customers = pl.LazyFrame({{"customer": [1, 2, 3, 3], "segment": ["a", "b", "c", "d"]}})
query = (
    orders.with_columns(pl.col("amount").map_elements(lambda n: n + 1, return_dtype=pl.Int64))
    .join(customers, on="customer")
)
"""
RUNS = 'query.sink_csv("out.csv")\nprint(query.collect().height)\n'


def joined(pl, **options):
    facts = pl.LazyFrame({"k": ["secret", "secret", "B", "c", None], "n": [1, 2, 3, 4, 5]})
    return facts.join(
        pl.LazyFrame({"k": ["secret", "secret", "b", "c"], "v": [1, 2, 3, 4]}), on="k", **options
    )


def join_of(recording):
    [step] = (step for step in recording.steps if step.join)
    return step.join


@ENGINES
def test_a_plain_recording_has_no_counts(pl):
    with planscope.watch() as seen:
        joined(pl).collect()
    [recording] = seen.recordings
    assert recording.audit is None
    assert {(step.rows, step.join) for step in recording.steps} == {(None, None)}


@ENGINES
def test_watch_audits_each_query_once_and_records_none_of_its_own(pl):
    with planscope.watch(audit=True) as seen:
        pl.collect_all([joined(pl), pl.LazyFrame({"a": [1]})])
        planscope.record(joined(pl))
    with planscope.watch() as later:
        joined(pl).collect()
    assert [(join_of(each).left.null_keys, join_of(each).left.repeated) for each in seen.recordings] == [
        (1, 2)
    ] * 2
    assert [each.audit for each in later.recordings] == [None]


@ENGINES
def test_an_audit_runs_no_sink_and_warns_before_it_calls_a_function(pl, capsys):
    batches, said_before_each_call = [], []

    def noted(values):
        said_before_each_call.append(capsys.readouterr().err)
        return values

    query = joined(pl).filter(pl.col("n").map_batches(noted, return_dtype=pl.Int64) > 0)
    recording = planscope.record(query.sink_batches(batches.append, lazy=True), audit=True)
    assert sum(batch.height for batch in batches) == 5
    assert [step.rows for step in recording.steps if step.method == "filter"] == [5]
    assert said_before_each_call[0] == ""
    assert "Python functions again" in "".join(said_before_each_call)


@ENGINES
def test_keys_are_kept_only_on_request_and_never_in_a_redacted_copy(pl, tmp_path):
    plain = planscope.record(joined(pl), audit=True)
    assert (plain.holds_data, "secret" in to_json(plain)) == (False, False)
    planscope.record(joined(pl), audit=True, keep_rows=2).save(tmp_path / "run.json")
    kept = planscope.load(tmp_path / "run.json")
    samples = join_of(kept).left.samples
    assert (kept.holds_data, samples.repeated, samples.unmatched) == (True, ["'secret'"], ["'B'"])
    public = redacted(kept)
    assert "secret" not in to_json(public)
    assert [each.title for each in findings_of(public)] == [each.title for each in findings_of(kept)] != []


@ENGINES
def test_a_query_that_fails_has_the_counts_that_can_be_had(pl):
    with pytest.raises(pl.exceptions.ComputeError) as raised:
        planscope.record(joined(pl, validate="m:1").filter(pl.col("v") > 0), audit=True)
    recording = raised.value.recording
    assert join_of(recording).right.duplicate_keys == 1
    assert recording.steps[-1].rows is None and recording.audit.failed
    assert any("audit is incomplete" in note for note in recording.notes)


@ENGINES
def test_each_step_has_its_columns_and_the_nulls_that_it_made(pl):
    query = (
        joined(pl, how="left")
        .with_columns(pl.col("n").cast(pl.Float64), before=pl.col("n").shift())
        .drop("k")
    )
    join, computed, dropped = planscope.record(query, audit=True).steps[2:5]
    assert (join.rows, join.columns.added, join.nulls_made) == (7, {"v": "Int64"}, {"v": 2})
    assert (computed.nulls_made, computed.columns.retyped["n"].after) == ({"before": 1}, "Float64")
    assert (dropped.rows, dropped.columns.removed) == (7, ["k"])


def test_a_plan_that_cannot_be_read_gets_a_note_and_its_result():
    objects = polars.LazyFrame({"o": polars.Series([object()], dtype=polars.Object)})
    recording = planscope.record(objects, audit=True)
    assert (recording.result.height, recording.audit) == (1, None)
    assert any("was not audited" in note for note in recording.notes)


@pytest.mark.parametrize(
    ("engine", "python"),
    [
        ("polars", sys.executable),
        ("morselflow", sys.executable),
        pytest.param(
            "polars", OLDER_POLARS, marks=pytest.mark.skipif(not OLDER_POLARS, reason="needs OLDER_POLARS")
        ),
    ],
    ids=["polars", "morselflow", "polars-alone"],
)
def test_one_command_names_the_join_of_a_script_with_both_counts(engine, python, tmp_path, command):
    (tmp_path / "job.py").write_text(JOB.format(engine=engine) + RUNS)
    line = [
        sys.executable,
        "-m",
        "planscope",
        "record",
        "job.py",
        "-o",
        "runs",
        "--audit",
        "--python",
        python,
    ]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "7\n"
    for words in ("job.py:6", "repeats 2 rows", "drops 1 row with a null key", "Python functions again"):
        assert words in done.stderr
    files = sorted(Path(tmp_path, "runs").iterdir())
    assert [join_of(planscope.load(file)).left.repeated for file in files] == [2, 2]
    assert "1 null key" in command(f"show runs/{files[1].name}").out
    assert command("check runs --fail-on join-drops-rows").code == 1


def test_run_and_check_take_the_option(command):
    Path("q.py").write_text(JOB.format(engine="morselflow"))
    audited = command("run q.py --audit --record run.json").out
    assert "3 met one" in audited and "2 met several" in audited
    listed = command("run q.py --steps").out
    assert 'join(customers, on="customer")' in listed and "met one" not in listed
    found = json.loads(command("check q.py --audit --json").out)
    assert [(each["rule"], each["source"]["line"]) for each in found[:2]] == [
        ("join-repeats-rows", 6),
        ("join-drops-rows", 6),
    ]
    for refused in ("run.json --audit", "q.py --audit --no-run", "q.py --fail-on nulls-made"):
        ended = command(f"check {refused}")
        assert (ended.code, "--audit" in ended.err) == (2, True)


def test_polars_frames_that_run_on_morselflow_are_audited_too(command):
    Path("job.py").write_text(JOB.format(engine="polars") + RUNS)
    line = [sys.executable, "-m", "planscope", "record", "job.py", "-o", "runs", "--audit"]
    ended = subprocess.run([*line, "--engine", "morselflow"], capture_output=True, check=True)
    assert b", audits included." in ended.stderr
    recordings = [planscope.load(file) for file in Path("runs").iterdir()]
    assert [(each.engine.name, join_of(each).left.repeated) for each in recordings] == [("morselflow", 2)] * 2
    with planscope.watch():
        query = joined(polars).group_by("k").len()
    assert join_of(planscope.record(query, engine="morselflow", audit=True)).left.repeated == 2
