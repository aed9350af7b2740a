"""Whatever fails, and wherever, a query ends with that error and leaves nothing behind."""

import errno
import gc
import itertools
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import polars
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
import planscope
from morselflow.exceptions import ComputeError, PolarsError, QueryCancelledError
from morselflow.runtime import channel
from morselflow.runtime.observer import Observer
from tests.support.rules import planned

OLDER = b"the older file"


class Place:
    """A query that reads, spills in four kinds of node, and writes over an older file."""

    def __init__(self, folder):
        self.folder, self.target, self.spill = folder, folder / "out.parquet", folder / "spill"
        generator = random.Random(0)
        rows = {"key": [generator.randrange(12) for _ in range(16)], "id": range(16)}
        pq.write_table(pa.table(rows), folder / "in.parquet", row_group_size=8)
        self.spill.mkdir()
        self.expected = self.rows().collect().rows()

    def rows(self):
        rows = pl.scan_parquet(self.folder / "in.parquet")
        totals = rows.group_by("key").agg(total=pl.col("id").sum())
        return rows.join(totals, on="key").sort("total", "id")

    def query(self, threads=1):
        self.target.write_bytes(OLDER)
        with pl.Config(memory_limit=1, spill_dir=self.spill, morsel_rows=4, threads=threads, lanes=2):
            return planned(self.rows().sink_parquet(self.target, row_group_size=4, lazy=True))

    def check(self, succeeded):
        if succeeded:
            assert polars.read_parquet(self.target.read_bytes()).rows() == self.expected
        else:
            assert self.target.read_bytes() == OLDER
        assert sorted(path.name for path in self.folder.rglob("*")) == ["in.parquet", "out.parquet", "spill"]
        assert not [thread for thread in threading.enumerate() if thread.name.startswith("morselflow")]
        assert not [file for file in psutil.Process().open_files() if str(self.folder) in file.path]


@pytest.fixture
def place(tmp_path):
    return Place(tmp_path)


class Fault:
    """Raises at the call that it is told to, while it is armed."""

    def __init__(self, error):
        self.error, self.calls, self.at = error, itertools.count(), None

    def __call__(self, *_):
        if self.at is not None and next(self.calls) == self.at:
            raise self.error()

    def patch(self, monkeypatch, owner, name):
        real = getattr(owner, name)

        def faulty(*args, **kwargs):
            self()
            return real(*args, **kwargs)

        monkeypatch.setattr(owner, name, faulty)


def fail_in_turn(place, fault, expected, prepare=lambda query: None):
    """Fail the first call, then the second, and so on, until the query ends before the fault is reached."""
    for turn in itertools.count():
        fault.at = None
        query = place.query(threads=1 + (turn % 4 == 3))
        prepare(query)
        fault.calls, fault.at = itertools.count(), turn
        try:
            query.run()
        except expected as error:
            yield query, error
            place.check(succeeded=False)
        else:
            fault.at = None
            place.check(succeeded=True)
            assert turn > 0
            return


def disk_full():
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


FILE_CALLS = {
    "open a file": (pa, "OSFile", "in.parquet|out.parquet|spill"),
    "write a spill file": (pa.ipc, "new_file", "cannot spill to .*spill_dir"),
    "read a spill file": (pa.ipc, "open_file", "spill file .* cannot be read back"),
    "write the result": (pq.ParquetWriter, "write_table", "out.parquet. cannot be written"),
    "close the result": (pq.ParquetWriter, "close", "out.parquet. cannot be written"),
    "rename the result": (os, "replace", "out.parquet. cannot be written"),
}


@pytest.mark.parametrize("name", FILE_CALLS)
def test_each_call_to_the_disk_may_fail(name, place, monkeypatch):
    owner, function, message = FILE_CALLS[name]
    fault = Fault(disk_full)
    fault.patch(monkeypatch, owner, function)
    for query, error in fail_in_turn(place, fault, ComputeError):
        assert query.failed is not None
        with pytest.raises(PolarsError, match=f"(?=.*({message}))(?=.*No space left)"):
            raise error


class InjectedError(Exception):
    pass


@pytest.mark.parametrize("method", ["update_state", "spawn"])
def test_each_call_of_a_node_may_fail(method, place, monkeypatch):
    fault = Fault(InjectedError)

    def prepare(query):
        for node in query.graph.nodes:
            fault.patch(monkeypatch, node.compute, method)

    failed = set()
    for query, error in fail_in_turn(place, fault, InjectedError, prepare):
        assert str(query.failed) in error.__notes__[0]
        failed.add(query.failed.id)
    assert failed == {node.id for node in query.graph.nodes}


@pytest.mark.parametrize(("end", "method"), [(channel.Sender, "put"), (channel.Receiver, "take")])
def test_a_task_may_fail_at_each_morsel(end, method, place, monkeypatch):
    fault = Fault(InjectedError)
    fault.patch(monkeypatch, end, method)
    assert len(list(fail_in_turn(place, fault, InjectedError))) > 30


class Cancelling(Observer):
    def __init__(self, polls):
        self.event, self._left = threading.Event(), itertools.count(polls, -1)

    def task_polled(self, poll):
        if next(self._left) == 0:
            self.event.set()


def test_a_query_may_be_cancelled_at_any_poll(place):
    whole = place.query()
    whole.run()
    polls = sum(node.compute.metrics.polls for node in whole.graph.nodes)
    for at in random.Random(0).sample(range(polls - 1), 40):
        observer = Cancelling(at)
        with pytest.raises(QueryCancelledError):
            place.query().run([observer], observer.event)
        place.check(succeeded=False)


@pytest.mark.parametrize("in_a_fallback", [False, True])
def test_a_slow_function_is_cancelled_between_two_calls(in_a_fallback):
    cancelled, calls = threading.Event(), []

    def slow(value):
        calls.append(value)
        cancelled.set()
        return value

    values = pl.col("a").map_elements(slow, pl.Int64)
    rows = pl.LazyFrame({"a": range(1000)})
    query = planned(
        rows.group_by(pl.col("a") % 2).agg(x=values.median()) if in_a_fallback else rows.select(values)
    )
    with pytest.raises(QueryCancelledError):
        query.run((), cancelled)
    assert len(calls) == 1
    assert ("in-memory-map" in [node.compute.name for node in query.graph.nodes]) == in_a_fallback


def test_ctrl_c_ends_a_slow_function_and_keeps_a_recording(place):
    calls = []

    def slow(value):
        calls.append(value)
        if len(calls) == 1:
            psutil.Process().send_signal(signal.SIGINT)
        time.sleep(0.01)
        return value

    spilling = pl.LazyFrame({"a": range(10_000)}).sort("a", descending=True)
    place.target.write_bytes(OLDER)
    with (
        pl.Config(memory_limit="10kB", spill_dir=place.spill, morsel_rows=5000),
        pytest.raises(KeyboardInterrupt) as caught,
    ):
        planscope.record(spilling.select(pl.col("a").map_elements(slow, pl.Int64)))
    assert len(calls) < 5000
    recording = caught.value.recording
    assert recording.outcome.status == "cancelled"
    assert any(node.metrics.spilled_bytes for node in recording.nodes)
    place.check(succeeded=False)


def test_a_users_error_comes_out_as_it_is_with_its_node():
    query = pl.LazyFrame({"a": [1, 0]}).select(pl.col("a").map_elements(lambda a: 1 // a, pl.Int64))
    with pytest.raises(ZeroDivisionError, match=r"in n2 select, from .*test_faults\.py"):
        query.collect()
    assert query.head(1).collect().rows() == [(1,)]


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
def test_no_sink_replaces_its_file_unless_all_succeed(engine, place):
    place.target.write_bytes(OLDER)
    quick = pl.LazyFrame({"a": [1]}).sink_parquet(place.target, lazy=True)
    failing = place.rows().select(pl.col("id").map_elements(lambda id: 1 // 0, pl.Int64))
    with pytest.raises(ZeroDivisionError):
        pl.collect_all([quick, failing], engine=engine)
    place.check(succeeded=False)


def test_a_file_is_replaced_only_after_every_scan_of_it_has_ended(place):
    path = place.folder / "in.parquet"
    path.chmod(0o640)
    shorter = pl.LazyFrame({"other": ["x"]}).sink_parquet(path, lazy=True)
    with pl.Config(morsel_rows=2):
        _, rows = pl.collect_all([shorter, place.rows()])
    assert rows.rows() == place.expected
    assert pl.read_parquet(path).rows() == [("x",)]
    assert path.stat().st_mode & 0o777 == 0o640


def test_queries_on_several_threads_keep_their_own_limits(place):
    def run(limit):
        with pl.Config(memory_limit=limit, spill_dir=place.spill, morsel_rows=4):
            return planscope.record(place.rows())

    limits = [1, 10**9] * 3
    with ThreadPoolExecutor(len(limits)) as pool:
        for limit, recording in zip(limits, pool.map(run, limits), strict=True):
            assert recording.result.rows() == place.expected
            assert recording.engine.memory_limit == limit
            assert any(node.metrics.spilled_bytes for node in recording.nodes) == (limit == 1)
    assert list(place.spill.iterdir()) == []


def test_five_hundred_queries_leave_nothing_behind(place):
    """A fifth of them spill and a fifth fail. Memory is counted as Python's objects and Arrow's bytes."""
    rows = pl.scan_parquet(place.folder / "in.parquet")
    failing = rows.sort("id").select(pl.col("id").map_elements(lambda id: 1 // 0, pl.Int64))

    def run(count):
        for number in range(count // 5):
            with pl.Config(memory_limit=1, spill_dir=place.spill, morsel_rows=8, threads=1):
                rows.sort("key").sink_parquet(place.target)
            with pytest.raises(ZeroDivisionError):
                failing.collect()
            rows.filter(pl.col("id") > number).collect()
            rows.group_by("key").len().collect()
            rows.head(1).collect()
        gc.collect()
        return (
            threading.active_count(),
            psutil.Process().num_fds(),
            pa.total_allocated_bytes(),
            len(gc.get_objects()),
        )

    *before, objects_before = run(25)
    *after, objects_after = run(500)
    assert all(now <= then for now, then in zip(after, before, strict=True))
    assert objects_after < objects_before + 250
