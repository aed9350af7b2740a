"""Debugging through a worker, as the page does."""

import psutil

from planscope.debugging.live import Condition, Order
from planscope.queries.job import Options
from planscope.worker.client import Worker
from tests.workbench.runs import query_file
from tests.workbench.waiting import has_ended, until

SORT = 'import morselflow as pl\nquery = pl.LazyFrame({"n": range(400_000)}).sort("n", descending=True)\n'


def pause_number(run, number):
    until(lambda: run.update and run.update.live and getattr(run.update.live.pause, "number", 0) == number)
    return run.update.live


def test_a_worker_that_is_closed_at_a_spill_leaves_no_process_and_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("MORSELFLOW_SPILL_DIR", str(tmp_path))
    spill, wrong = Condition(kind="spill"), Condition(kind="rows", text="n < 0")
    others, worker = psutil.Process().children(), Worker()
    try:
        options = Options(morsel_rows=20_000, memory_limit="1MB")
        run = worker.start(query_file(SORT), options, paused=True, conditions=[spill, wrong])
        problems = [each.problem for each in pause_number(run, 1).breakpoints]
        assert problems[0] is None
        assert "not an expression such as" in problems[1]
        assert run.conditions == [spill, wrong]  # The one that does not fit may fit the next run.

        worker.order(run, Order(number=1, action="resume"))
        assert pause_number(run, 2).pause.reason == "spill"
        assert any(path.is_file() and path.stat().st_size for path in tmp_path.rglob("*"))
        [process] = set(psutil.Process().children()) - set(others)
    finally:
        worker.close()
    until(lambda: has_ended(process.pid))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
