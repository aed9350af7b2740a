"""However a query is paused, stepped and broken into, it gives the result of a plain run."""

import random
import threading
from contextlib import suppress

import pytest

import morselflow as pl
import planscope
import planscope_gallery
from planscope.debugging.debugger import Debugger
from planscope.queries.evaluation import evaluate
from planscope.queries.query_file import from_gallery
from tests.support.comparing import assert_same
from tests.workbench.runs import ENDLESS_QUERY, SCALE, query_file
from tests.workbench.waiting import until

ACTIONS = 40


def random_condition(chance, plan):
    node = chance.choice(plan.nodes)
    column = pl.col(chance.choice([name for node in plan.nodes for name in node.columns]))
    return chance.choice(
        [
            {"rows": column.is_not_null()},
            {"rows": column.is_null()},
            {"phase": True},
            {"node": node.id},
            {"node": node.kind, "state": "done"},
            {"memory": chance.choice([1, 10_000, 1_000_000])},
            {"spill": True},
        ]
    )


def meddle(run, chance):

    plan = run.snapshot()
    for _ in range(ACTIONS):
        match chance.choice(["break", "clear", "resume", "pause", "morsel", "morsel", "update", "phase"]):
            case "break":
                with suppress(pl.exceptions.ColumnNotFoundError):  # Only the sink may have the column.
                    run.break_on(**random_condition(chance, plan))
                continue
            case "clear":
                run.clear()
                continue
            case "resume" | "pause" as action:
                # As the page does, from another thread. It also ends a resume that meets no breakpoint.
                pause = threading.Timer(
                    chance.random() / (1000 if action == "pause" else 100), run._debugger.pause
                )
                pause.start()
                stop = run.resume()
                pause.join()
            case unit:
                stop = run.step(unit)
        if stop is None:
            break
        run.peek(), run.holdings()


@pytest.mark.parametrize("name", planscope_gallery.names())
def test_a_gallery_query(name, tmp_path):
    chance = random.Random(name)
    settings = {"threads": chance.choice([1, 2, 3]), "morsel_rows": chance.choice([1_500, 10_000])}
    settings |= {"memory_limit": chance.choice([None, "1MB"]), "spill_dir": tmp_path}
    with pl.Config(**settings), planscope_gallery.dataset(SCALE):
        expected = planscope.record(evaluate(from_gallery(name)))
        with planscope.debug(evaluate(from_gallery(name))) as run:
            assert run.step("update")
            meddle(run, chance)
            actual = run.finish()
    results = [each.result if isinstance(each.result, list) else [each.result] for each in (actual, expected)]
    for frames in zip(*results, strict=True):
        assert_same(*frames, ordered=settings["threads"] == 1)
    if settings["threads"] == 1:
        assert actual.pipes == expected.pipes


def test_a_running_query_is_paused_and_cancelled_from_another_thread():
    debugger = Debugger(paused=False)

    def run():
        with pytest.raises(pl.exceptions.QueryCancelledError):
            debugger.run(evaluate(query_file(ENDLESS_QUERY)))

    def rows():
        return sum(pipe.rows or 0 for pipe in debugger.snapshot().pipes)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        until(lambda: rows() > 1_000_000)
        debugger.pause()
        until(lambda: debugger.stop)
        paused_at = rows()
        assert (debugger.stop.reason, rows()) == ("pause", paused_at)
        debugger.go()
        until(lambda: rows() > paused_at)
    finally:
        debugger.cancel()
        thread.join()
