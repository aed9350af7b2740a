"""`planscope fix`, on recordings and on a query's file."""

import runpy
import stat
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import planscope
from planscope.cli import command_line

JOB = """\
import polars as pl
rows = pl.LazyFrame({"größe": [2, 1, 2, None]})
naïve = "✓"; query = rows.with_columns(once=pl.col("größe").is_unique())  # für später
"""
FIXED = JOB.replace("is_unique()", 'len().over(pl.col("größe")).eq(1)')


def fix(*arguments):
    return CliRunner().invoke(command_line(), ["fix", *arguments])


def record(content, name="job.py"):
    """Save a recording of the file's `query` in the folder `runs`."""
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("runs").mkdir(exist_ok=True)
    with planscope.watch() as seen:
        runpy.run_path(str(Path(name).absolute()))["query"].collect(engine="streaming")
    seen.recordings[-1].save("runs/job.json")


def test_it_prints_a_diff_and_changes_nothing():
    record(JOB)
    done = fix("runs")
    assert done.exit_code == 0 and Path("job.py").read_text("utf-8") == JOB
    assert done.stdout.startswith("--- job.py\n+++ job.py\n") and f"+{FIXED.splitlines()[-1]}" in done.stdout
    assert "The result is the same." in done.stderr and "add --write" in done.stderr


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n", 1).removesuffix("\n").encode("utf-8-sig"),
        lambda text: ("# coding: latin-1\n" + text.replace("✓", "é")).encode("latin-1"),
    ],
    ids=["CRLF", "a mark, mixed ends and no last one", "latin-1"],
)
def test_a_file_keeps_its_bytes_its_mode_and_its_link(saved):
    Path("job.py").symlink_to("real.py")
    record(saved(JOB))
    Path("real.py").chmod(0o750)
    assert fix("runs", "--write").exit_code == 0
    assert Path("job.py").is_symlink() and Path("real.py").read_bytes() == saved(FIXED)
    assert stat.S_IMODE(Path("real.py").stat().st_mode) == 0o750
    assert sorted(each.name for each in Path().iterdir()) == ["job.py", "real.py", "runs"]


def test_a_file_that_has_changed_is_refused():
    record(JOB)
    Path("job.py").write_text(edited := JOB.replace("2, 1", "3, 1"), "utf-8")
    done = fix("runs", "--write")
    assert done.exit_code == 2 and "job.py has changed since the recording" in done.stderr
    assert Path("job.py").read_text("utf-8") == edited


def test_a_fix_that_may_change_the_result_is_made_only_if_its_rule_is_named():
    record(job := JOB.replace("is_unique()", "map_batches(lambda values: values, pl.Int64)"))
    assert "add --rule in-memory-fallback" in " ".join(fix("runs", "--write").stderr.split())
    assert fix("runs", "--write", "--rule", "full-sort").exit_code == 0
    assert Path("job.py").read_text("utf-8") == job
    fix("runs", "--write", "--rule", "in-memory-fallback")
    assert "pl.Int64, is_elementwise=True)" in Path("job.py").read_text("utf-8")


def test_an_expression_is_edited_in_the_module_that_spells_it_out(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("marks.py").write_text(
        "from polars import col\n\ndef once(name):\n    return col(name).is_unique()\n"
    )
    job = "import marks\n" + JOB.replace('pl.col("größe").is_unique()', 'marks.once("größe")')
    record(job)
    del sys.modules["marks"]
    assert fix("runs", "--write").exit_code == 0
    assert "return col(name).len().over(col(name)).eq(1)" in Path("marks.py").read_text()
    assert Path("job.py").read_text("utf-8") == job


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["script.py"], "never runs a script"),
        (["tpch/q03", "--write"], "is in the gallery"),
        (["runs", "--rule", "full-srot"], "Did you mean"),
        (["runs", "--threads", "2"], "--threads is a setting for a run"),
        (["runs", "script.py"], "Name one query"),
    ],
)
def test_wrong_usage_gets_one_message(arguments, words):
    Path("script.py").write_text("open('ran', 'w').close()\n")
    done = fix(*arguments)
    assert done.exit_code == 2 and words in done.stderr and not Path("ran").exists()


def test_a_query_s_file_is_run_both_ways_with_its_sinks_in_a_scratch_folder():
    sinks = 'query.sink_csv("first.csv")\nquery = pl.scan_csv("first.csv").sink_parquet("out", lazy=True)\n'
    ending = sinks.replace('pl.scan_csv("first.csv")', 'pl.concat([query, pl.scan_csv("first.csv")])')
    Path("report.py").write_text(JOB + ending, "utf-8")
    done = fix("report.py", "--write")
    said = " ".join(done.stderr.split())
    assert "Measured: The result is the same. Time: " in said and "Peak memory: " in said
    assert Path("report.py").read_text("utf-8") == FIXED + ending
    assert [each.name for each in Path().iterdir()] == ["report.py"]
