"""A node that breaks the runtime's rules ends the query with an error that names it. Nothing hangs."""

import threading

import pytest

import morselflow as pl
from morselflow.exceptions import PanicException, QueryCancelledError
from morselflow.runtime.observer import Observer
from morselflow.runtime.ports import BLOCKED, DONE, READY
from tests.support.rules import planned


@pytest.fixture
def query():
    threads = threading.active_count()
    with pl.Config(threads=2, morsel_rows=1):
        yield planned(pl.LazyFrame({"a": range(50)}).select(pl.col("a") + 1))
    assert threading.active_count() == threads


def test_done_cannot_be_taken_back(query):
    replies = iter([DONE, READY])

    def update_state(recv, send, state):
        recv[0], send[0] = next(replies), BLOCKED

    query.graph.nodes[1].compute.update_state = update_state
    with pytest.raises(PanicException, match="n2 select took its end of pipe p1 from done back to ready"):
        query.run()


def test_every_pipe_must_end_done(query):
    def update_state(recv, send, state):
        recv[0] = send[0] = BLOCKED

    query.graph.nodes[1].compute.update_state = update_state
    with pytest.raises(PanicException, match="nothing can run, but pipe p1 is ready/blocked"):
        query.run()


def test_a_deadlock_says_who_waits_for_what(query):
    sink = query.graph.nodes[-1].compute

    async def hoard(receiver):
        async for _ in receiver:
            pass  # Never releasing the consume token.

    def spawn(inputs, outputs, state):
        for receiver in inputs[0].parallel():
            state.spawn_task(sink, hoard(receiver), receiver)

    sink.spawn = spawn
    with pytest.raises(PanicException) as raised:
        query.run()
    assert "in-memory-sink waits for input from pipe p2" in str(raised.value)
    assert "in-memory-source waits for room in pipe p1" in str(raised.value)


def test_a_phase_must_change_something(query):
    query.graph.nodes[0].compute.spawn = lambda inputs, outputs, state: outputs[0].serial().close()
    with pytest.raises(PanicException, match="changed nothing"):
        query.run()


def test_an_error_in_a_subphase_task_is_the_querys_error(query):
    sink = query.graph.nodes[-1]

    async def fail():
        raise ZeroDivisionError

    def update_state(recv, send, state):
        state.spawn_subphase_task(sink.compute, fail())

    sink.compute.update_state = update_state
    with pytest.raises(ZeroDivisionError):
        query.run()
    assert query.failed is sink


def test_cancelling_stops_between_polls(query):
    cancelled = threading.Event()

    class CancelAtOnce(Observer):
        def morsel_received(self, pipe, lane, morsel):
            cancelled.set()

    with pytest.raises(QueryCancelledError):
        query.run([CancelAtOnce()], cancelled)
    assert 0 < query.graph.pipes[0].sent.rows < 5
