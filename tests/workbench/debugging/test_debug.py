"""`planscope.debug`: breakpoints, steps, and what a paused query shows."""

import gc
import importlib
import os
import signal
import threading
import time

import pytest

import morselflow as pl
import planscope
from planscope.queries.evaluation import evaluate
from tests.workbench.runs import ENDLESS_QUERY, query_file
from tests.workbench.waiting import until

PRICES = [float(-n if n in (13, 14, 31) else n) for n in range(40)]
SALES = pl.LazyFrame({"item": [n % 5 for n in range(40)], "price": PRICES})
ITEMS = pl.LazyFrame({"item": range(5), "name": list("abcde")})
TOTALS = SALES.join(ITEMS, on="item").group_by("name").agg(pl.col("price").sum()).sort("name")
NEGATIVE = pl.col("price") < 0


@pytest.fixture(autouse=True, params=[1, 3], ids="{} threads".format)
def small_morsels(request):
    with pl.Config(threads=request.param, lanes=3, morsel_rows=4):
        yield


def stops(advance):
    return list(iter(advance, None))


def id_of(run, kind):
    return next(node.id for node in run.snapshot().nodes if node.kind == kind)


def test_a_run_starts_paused_and_finishes_past_its_breakpoints():
    with planscope.debug(TOTALS) as run:
        assert run.stop.reason == "start"
        assert run.snapshot().phases == []
        run.break_on(phase=True)
        recording = run.finish()
        assert (run.stop, run.resume(), run.step(), run.peek()) == (None, None, None, [])
    assert recording.result.rows() == TOTALS.collect().rows()
    assert recording.engine.morsel_rows == 4


def test_a_row_breakpoint_finds_each_match_in_each_pipe_while_it_is_there():
    with planscope.debug(SALES.with_columns(twice=pl.col("price") * 2)) as run:
        run.break_on(rows=NEGATIVE)
        found = {}
        while stop := run.resume():
            prices = stop.rows["price"].to_list()
            found.setdefault(stop.pipe, []).extend(prices)
            [morsel] = [morsel for morsel in run.peek(stop.pipe) if morsel.seq == stop.seq]
            assert morsel.rows["price"].to_list() == PRICES[stop.seq * 4 :][:4]
    assert {pipe: sorted(prices) for pipe, prices in found.items()} == {
        p: [-31, -14, -13] for p in ("p1", "p2")
    }


def test_a_breakpoint_can_watch_one_pipe_and_be_cleared():
    with planscope.debug(SALES.with_columns(twice=pl.col("price") * 2)) as run:
        only = run.break_on(rows=NEGATIVE, pipe="p2")
        assert run.resume().pipe == "p2"
        run.clear(only)
        assert run.resume() is None


def test_a_condition_that_fails_stops_the_query_but_does_not_fail_it():
    with planscope.debug(ITEMS) as run:
        run.break_on(rows=pl.col("name").cast(pl.Int64) > 0)
        assert "condition failed on morsel" in run.resume().message
        assert run.finish().result.height == 5


def test_each_step_is_one_morsel_one_update_or_one_phase():
    for unit, count in {
        "morsel": lambda recording: sum(pipe.morsels for pipe in recording.pipes),
        "update": lambda recording: sum(node.metrics.state_updates for node in recording.nodes),
        "phase": lambda recording: sum(bool(phase.running) for phase in recording.phases),
    }.items():
        with planscope.debug(TOTALS) as run:
            steps = 0
            while run.step(unit):
                steps += 1
                assert count(run.snapshot()) == steps
            assert count(run.finish()) == steps > 3


def test_phase_and_node_breakpoints():
    with planscope.debug(TOTALS) as run:
        run.break_on(phase=2)
        assert (run.resume().phase, len(run.snapshot().phases)) == (2, 2)
        with pytest.raises(ValueError, match="phase 2 has already started"):
            run.break_on(phase=2)
        run.break_on(node="sort")
        states = [run.holdings()[stop.node].state for stop in iter(run.resume, None)]
        assert states == ["emitting", "done"]
    with planscope.debug(TOTALS) as run:
        run.break_on(node=id_of(run, "equi-join"), state="probing")
        stop = run.resume()
        assert run.step("phase")
        join = run.holdings()[stop.node]
        assert (join.state, join.facts["build side"]) == ("probing", "right")
        assert join.bytes > 0
        assert run.resume() is None


def test_a_node_with_no_state_of_its_own_changes_with_its_ports():
    with planscope.debug(SALES.filter(NEGATIVE)) as run:
        run.break_on(node="filter")
        messages = [stop.message.partition(": ")[2] for stop in stops(run.resume)]
    assert messages[-2:] == ["input ready, output ready.", "done."]


def test_a_memory_breakpoint_stops_as_the_size_is_passed():
    with pl.Config(threads=1), planscope.debug(SALES) as run:
        run.break_on(memory="0.3kB")
        stop = run.resume()
        assert (stop.reason, run.holdings()[stop.node].bytes) == ("memory", 5 * 4 * 16)
        assert run.resume() is None


def test_a_query_stops_inside_the_tasks_that_a_state_update_starts():
    numbers = pl.LazyFrame({"n": range(3000)})
    with pl.Config(morsel_rows=1000), planscope.debug(numbers.sort("n", descending=True)) as run:
        run.break_on(node="sort", state="emitting")
        sort = run.resume().node
        before = run.snapshot()
        run.break_on(memory=run.holdings()[sort].bytes)
        assert run.resume().reason == "memory"
        after = run.snapshot()
        polls = [
            next(node.metrics.polls for node in each.nodes if node.id == sort) for each in (before, after)
        ]
        assert polls[1] > polls[0]
        assert after.phases[-1].end_ns == before.phases[-1].end_ns is not None
        assert run.finish().result["n"].to_list() == list(range(2999, -1, -1))


def test_a_spill_breakpoint(tmp_path):
    query = pl.LazyFrame({"n": range(400_000)}).sort("n", descending=True).select(pl.col("n").last())
    with pl.Config(morsel_rows=20_000, memory_limit="1MB", spill_dir=tmp_path), planscope.debug(query) as run:
        run.break_on(spill=True)
        stop = run.resume()
        assert stop.reason == "spill"
        assert run.holdings()[stop.node].spilled_bytes > 0
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_queued_morsels_show_their_tokens():
    with pl.Config(threads=1, lanes=1), planscope.debug(SALES.with_columns(pl.col("price").cum_sum())) as run:
        seen = [morsel for _ in iter(run.step, None) for morsel in run.peek()]
    assert {morsel.consume_token for morsel in seen} == {True, False}
    with planscope.debug(SALES.filter(pl.col("item") >= 0).head(6)) as run:
        assert any(morsel.stop_requested for _ in iter(run.step, None) for morsel in run.peek())


def test_paused_time_is_charged_to_nothing():
    started = time.perf_counter_ns()
    with planscope.debug(TOTALS) as run:
        for _ in range(6):
            run.step()
        before = run.snapshot()
        time.sleep(0.2)
        assert run.snapshot().wall_ns == before.wall_ns
        recording = run.finish()
    assert recording.paused_ns >= 0.2e9
    assert recording.wall_ns <= time.perf_counter_ns() - started - recording.paused_ns
    assert max(span.start_ns + span.busy_ns for span in recording.spans) <= recording.wall_ns
    assert max(sample.t_ns for sample in recording.memory) <= recording.wall_ns
    for node in recording.nodes:
        # Each of its tasks, of which there are at most two a lane, can wait for as long as the run takes.
        assert node.metrics.input_wait_ns + node.metrics.output_wait_ns <= 6 * recording.wall_ns


def test_ctrl_c_pauses_a_run_even_beside_polars():
    importlib.import_module("polars")  # It makes the system resume a wait that a signal has broken.
    with pl.Config(morsel_rows=10_000), planscope.debug(evaluate(query_file(ENDLESS_QUERY))) as run:
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            run.resume()
        assert run.stop.reason == "pause" and run.step()


def test_a_run_that_is_left_or_forgotten_ends_its_threads():
    threads = threading.active_count()
    with planscope.debug(TOTALS) as run:
        run.step()
    assert run.snapshot().outcome.status == "cancelled"
    assert threading.active_count() == threads
    planscope.debug(TOTALS).step()
    gc.collect()
    until(lambda: threading.active_count() == threads)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"rows": pl.col("prise") < 0}, 'no pipe carries a column "prise". Did you mean "price"'),
        ({"rows": pl.col("name") == "a", "pipe": "p1"}, "pipe p1 does not carry"),
        ({"rows": pl.col("price") + 1}, "must be Boolean"),
        ({"rows": pl.col("price") > pl.col("price").mean()}, "must go row by row"),
        ({"rows": "price < 0"}, "takes an expression"),
        ({"rows": NEGATIVE, "pipe": "p99"}, "no pipe 'p99'"),
        ({"phase": 0}, "a number from 1"),
        ({"node": "equijoin"}, 'Did you mean "equi-join"'),
        ({"node": "sort", "state": "sorting"}, "state is one of"),
        ({"memory": "a lot"}, "memory"),
        ({"spill": False}, "spill takes True"),
        ({}, "takes one of"),
        ({"phase": 1, "memory": 1}, "takes one of"),
        ({"phase": 1, "pipe": "p1"}, "goes only with rows="),
    ],
)
def test_a_wrong_breakpoint_is_refused(condition, message):
    with planscope.debug(TOTALS) as run:
        with pytest.raises((TypeError, ValueError, pl.exceptions.PolarsError), match=message):
            run.break_on(**condition)
        assert run.resume() is None


def test_a_mistake_in_the_plan_is_raised_at_once():
    with pytest.raises(pl.exceptions.ColumnNotFoundError):
        planscope.debug(SALES.select("prise"))


def test_a_stop_names_its_node_by_its_table_or_its_keys(tmp_path):
    pl.DataFrame({"city": ["a", "b"]}).write_parquet(tmp_path / "shops.parquet")
    with planscope.debug(pl.scan_parquet(tmp_path / "shops.parquet").sort("city")) as run:
        assert run.step("morsel").message.endswith("from the shops scan (n1).")
        run.break_on(node="sort")
        assert run.resume().message.startswith("The state of the sort by city (n2) is now")
