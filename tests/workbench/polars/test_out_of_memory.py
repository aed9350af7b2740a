"""From a script that outgrows its memory to the cause, and to a fix that fits."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

import planscope
from planscope.analysis.compare import compare
from planscope.fixes import Fixes, findings_with_fixes
from planscope.fixes.texts import edited
from planscope.recording.redaction import redacted
from tests.workbench.serving import PLANSCOPE
from tests.workbench.waiting import until

LIMIT = ("--max-memory", "250MB", "--streaming")

# Nine hundred million rows, which stream in little memory.
PAIRS = """\
import polars as pl
numbers = pl.LazyFrame({"n": range(30_000)})
lf = numbers.join(numbers, how="cross").select(x=pl.col("n") * 30_000 + pl.col("n_right"), g="n")
"""


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ('.with_columns(place=pl.col("x").rank("dense")).sink_ipc("out")', "columnar-function"),
        ('.group_by("x").len().select(pl.col("len").max()).collect()', "group-by"),
    ],
)
def test_the_recording_points_to_the_node_that_was_filling_memory(record, python, ending, kind):
    run = record(PAIRS + "numbers.collect()\nlf" + ending, "--python", python, *LIMIT)
    assert run.code == 128 + signal.SIGKILL
    earlier, killed = run.recordings
    outcome = killed.outcome
    assert (earlier.outcome.status, outcome.status) == ("ok", "killed") and "--max-memory" in outcome.message
    [culprit] = (node for node in killed.nodes if node.id == outcome.node)
    assert culprit.kind == kind and outcome.inferred
    assert culprit.id in killed.phases[-1].running and killed.phases[-1].end_ns is None
    assert killed.memory[0].rss < 150e6 < 200e6 < max(sample.rss for sample in killed.memory)

    first = findings_with_fixes(killed)[0]
    assert (first.rule, first.node, first.source.line) == ("out-of-memory", culprit.id, 5)
    public = findings_with_fixes(redacted(killed))[0]
    assert (public.rule, public.node, public.evidence) == (first.rule, first.node, first.evidence)
    assert (public.source.file, public.source.line) == ("file_1", 5)
    assert first.title in run.err and "It was in the query at job.py:5" in run.err
    assert ("with_columns_apart" if kind == "columnar-function" else 'pl.struct("x").hash()') in run.err


def test_the_printed_rewrite_runs_in_the_memory_that_the_query_outgrew(record):
    script = PAIRS.replace("30_000", "3_000") + 'lf = lf.with_columns(a=-pl.col("x"), b=pl.col("g") + 1)\n'
    [killed] = record(script + "lf.collect()", *LIMIT).recordings
    run = record(script + findings_with_fixes(killed)[0].rewrite, *LIMIT)
    assert run.code == 0 and run.recordings[-1].nodes[-1].metrics.rows_in == 9_000_000


def test_of_two_joins_the_one_that_samples_is_blamed_and_naming_its_build_side_mends_it(record):
    # Polars' figures are fetched ten times a second, so the rows must not all come between two of those.
    joins = """\
import threading, time
def slowly(rows, turn=threading.Lock()):
    with turn: return time.sleep(rows.height * 1.5e-7) or rows
lf = lf.map_batches(slowly, streamable=True)
lf = lf.with_columns((pl.col("x") + n).alias(f"x{n}") for n in range(4))
lf = lf.join(pl.LazyFrame({"n": range(700_000)}).with_columns(m="n"), left_on="g", right_on="n")
lf = lf.join(numbers.head(9), left_on="m", right_on="n", how="left")
lf.select(pl.all().max()).collect()
"""
    script = PAIRS.replace("30_000", "2_600") + joins
    run = record(script, *LIMIT)
    blame, sample, *_ = Fixes(run.recordings, from_disk=True).findings(*run.recordings)
    assert blame.title.startswith("The join on g ") and "see the finding large-join-sample" in blame.advice
    assert (sample.rule, sample.node) == ("large-join-sample", blame.node)
    assert "in the query at job.py:11" in run.err

    run = record(edited(Path("job.py").read_text(), blame.fix.edits), *LIMIT)
    assert run.code == 0 and "planscope diff runs/0001-job-line11.json runs/0002-job-line11.json" in run.err
    comparison = compare(*run.recordings)
    assert {finding.rule for finding in comparison.findings_gone} == {"out-of-memory", "large-join-sample"}
    assert comparison.statuses == ("killed", "ok") and comparison.peak_resident.delta < 0


def test_a_killed_run_of_morselflow_names_the_node_that_held_the_most(record):
    script = """\
import os, time, morselflow as pl
def die(frame):
    time.sleep(1), os.kill(os.getpid(), 9)
numbers = pl.LazyFrame({"n": range(2_500)})
numbers.join(numbers, how="cross").map_batches(die).collect()
"""
    run = record(script)
    [killed] = run.recordings
    assert (run.code, killed.outcome.status) == (137, "killed") and "signal 9" in killed.outcome.message
    first = findings_with_fixes(killed)[0]
    assert first.rule == "out-of-memory" and first.title.startswith("The map was filling memory")


def test_a_kill_inside_a_state_update_names_the_node(record, python):
    script = """\
import time, polars as pl
def hoard(frame):
    kept = []
    while True:
        kept.append(b"x" * 10**7), time.sleep(0.01)
pl.LazyFrame({"n": [1]}).map_batches(hoard).collect()
"""
    [killed] = record(script, "--python", python, *LIMIT).recordings
    assert killed.outcome.updating == killed.outcome.node == "n2"
    assert killed.nodes[1].kind == "in-memory-map" and killed.phases[-1].end_ns is not None


def test_outside_a_query_the_script_s_own_line_is_shown(record):
    run = record("import time\nkept = []\nwhile True: kept.append(b'x' * 10**7), time.sleep(0.01)", *LIMIT)
    assert run.code == 137 and "No query was running" in run.err


def test_a_recording_survives_when_everything_is_killed_at_once(tmp_path):
    (tmp_path / "job.py").write_text(
        "import time, polars as pl\npl.LazyFrame({'n': [1]}).map_batches(lambda _: time.sleep(600)).collect()"
    )
    command = [PLANSCOPE, "record", "job.py", "-o", "runs"]

    def so_far():
        return next((each for each in map(planscope.load, tmp_path.glob("runs/*.json")) if each.phases), None)

    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as process:
        try:
            until(so_far)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    recording = so_far()
    assert recording.outcome.status == "incomplete" and recording.wall_ns is None
    assert recording.phases[0].running == ["n1", "n2"] and recording.memory
