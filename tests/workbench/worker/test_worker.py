import os
import signal
import subprocess
import sys

import pytest

from planscope.queries.job import COMPILING, Options
from planscope.worker.client import Worker
from tests.workbench.runs import ENDLESS_QUERY, query_file
from tests.workbench.waiting import PATIENCE_SECONDS, has_ended, until

OWN_PID = 'import os, morselflow as pl\nquery = pl.LazyFrame({"pid": [os.getpid()]})\n'


@pytest.fixture(scope="module")
def worker():
    worker = Worker()
    yield worker
    worker.close()


def start(worker, text, **options):
    return worker.start(query_file(text), Options(**options))


def outcome(run):
    assert run.over.wait(PATIENCE_SECONDS)
    return run.finished.recording.outcome


def pid_of(worker, prologue=""):
    run = start(worker, prologue + OWN_PID)
    assert outcome(run).status == "ok"
    return int(run.finished.results[0].columns[0].cells[0])


def start_endless(worker):
    run = start(worker, ENDLESS_QUERY)
    until(lambda: run.snapshot and run.snapshot.phases)
    return run


def test_queries_run_in_one_other_process_that_an_error_does_not_end(worker):
    pid = pid_of(worker)
    assert pid != os.getpid()
    assert outcome(start(worker, "1 / 0")).status == "error"
    assert pid_of(worker) == pid


def test_options_reach_the_engine(worker):
    run = start(worker, OWN_PID, threads=3, morsel_rows=7)
    outcome(run)
    assert (run.finished.recording.engine.threads, run.finished.recording.engine.morsel_rows) == (3, 7)


def test_a_query_may_print_and_read_without_disturbing_the_messages(worker):
    noisy = 'import os, sys\nprint("hello")\nos.write(1, b"hello")\nassert sys.stdin.read() == ""\n'
    assert pid_of(worker, noisy) == pid_of(worker)


def test_a_cancelled_query_keeps_its_phases(worker):
    run = start_endless(worker)
    worker.cancel()
    assert outcome(run).status == "cancelled"
    assert run.finished.recording.phases


def test_a_new_query_replaces_python_that_never_ends(worker, tmp_path):
    started = tmp_path / "started"
    stuck = start(worker, f"open({str(started)!r}, 'w').close()\nwhile True: pass")
    until(started.exists)
    assert pid_of(worker) > 0
    assert outcome(stuck).status == "cancelled"


def test_a_killed_worker_leaves_a_partial_recording_and_is_replaced(worker):
    pid = pid_of(worker)
    run = start_endless(worker)
    os.kill(pid, signal.SIGKILL)
    assert outcome(run).status == "killed"
    assert "memory" in outcome(run).message
    assert "cross-join" in [node.kind for node in run.finished.recording.nodes]
    assert pid_of(worker) != pid


def test_closing_ends_the_process(worker):
    pid = pid_of(worker)
    worker.close()
    until(lambda: has_ended(pid))


def test_a_worker_that_cannot_start_is_reported_and_not_started_for_ever(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "not a number")
    assert "exited with code 1" in outcome(start(Worker(), OWN_PID)).message


def test_a_worker_exits_when_its_pipe_closes():
    command = [sys.executable, "-m", "planscope.worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert b"warm" in process.stdout.readline()
        process.stdin.close()
        until(lambda: process.poll() is not None)


def test_with_no_kernel_compiled_the_plan_comes_first_and_polars_does_not_wait(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    worker = Worker()
    try:
        on_polars = start(worker, 'import polars as pl\nquery = pl.LazyFrame({"n": [2, 1]}).sort("n")')
        assert outcome(on_polars).status == "ok"
        run = start(worker, OWN_PID)
        until(lambda: run.progress.activity == COMPILING)
        assert run.snapshot.nodes and not run.snapshot.phases and run.progress.share < 1
        assert not run.update.live.has_started
        worker.cancel()
        assert outcome(run).status == "cancelled"
    finally:
        worker.close()
