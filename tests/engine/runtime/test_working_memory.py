"""Scratch arrays are charged to the node whose step makes them, and wide rows go a few at a time."""

import threading
from unittest.mock import Mock

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
from morselflow import machine
from morselflow.config import current_settings
from morselflow.runtime.memory import MemoryAccount
from morselflow.runtime.memory_manager import MemoryManager
from morselflow.runtime.working_memory import WorkingMemoryGauge
from tests.support.rules import node_named, planned

MB = 1_000_000


class Process:
    """Stands in for the process's memory, with a gauge on two nodes."""

    def __init__(self, monkeypatch):
        self.resident, self.accounts = 500 * MB, [MemoryAccount(), MemoryAccount()]
        self._charged = threading.Semaphore(0)
        monkeypatch.setattr(machine, "resident_memory", lambda: self.resident)
        monkeypatch.setattr(pa, "total_allocated_bytes", lambda: 0)
        self.gauge = WorkingMemoryGauge(
            lambda: sum(each.counted for each in self.accounts), lambda _: self._charged.release()
        )

    def grow(self, nbytes):
        """Returns once the gauge has seen it."""
        self.resident += nbytes
        while self._charged.acquire(blocking=False):
            pass
        for _ in range(2):
            assert self._charged.acquire(timeout=30)


@pytest.fixture
def process(monkeypatch):
    yield Process(monkeypatch)
    assert "morselflow-memory" not in [thread.name for thread in threading.enumerate()]


def test_scratch_that_comes_and_goes_within_a_step_is_in_the_peak(process):
    account = process.accounts[0]
    account.add(50 * MB)
    with process.gauge.measuring(account, account.held):
        process.grow(200 * MB)
        process.grow(-200 * MB)
    assert (account.peak, account.working_at_peak, account.held) == (250 * MB, 200 * MB, 50 * MB)


def test_a_result_does_not_count_twice(process):
    account = process.accounts[0]
    with process.gauge.measuring(account, 50 * MB):
        process.grow(80 * MB)
        account.add(60 * MB)
    assert (account.peak, account.held) == (80 * MB, 60 * MB)


def test_steps_at_the_same_time_share_the_growth(process):
    first, second = process.accounts
    with process.gauge.measuring(first, 60 * MB), process.gauge.measuring(second, 20 * MB):
        process.grow(100 * MB)
    assert (first.peak, second.peak, first.held, second.held) == (75 * MB, 25 * MB, 0, 0)


def test_a_step_that_fails_leaves_nothing_counted(process):
    account = process.accounts[0]
    with pytest.raises(ValueError), process.gauge.measuring(account, 50 * MB):
        process.grow(10 * MB)
        raise ValueError
    assert (account.peak, account.held) == (10 * MB, 0)


def test_a_small_step_is_not_measured(process):
    with process.gauge.measuring(process.accounts[0], MB):
        process.resident += 100 * MB
    assert process.accounts[0].peak == 0


@pytest.mark.parametrize(
    ("growth", "limit", "is_released"),
    [(0, 1000, False), (55, 1000, False), (100, 1000, True), (0, 150, True)],
    ids=["pages that the process had", "little slack", "much slack", "near the limit"],
)
def test_freed_memory_is_given_back_only_where_it_matters(process, monkeypatch, growth, limit, is_released):
    pool, account = Mock(), process.accounts[0]
    monkeypatch.setattr(pa, "default_memory_pool", lambda: pool)
    with pl.Config(memory_limit=limit * MB):
        MemoryManager([account], current_settings(), lambda: None)
    for _ in range(4):
        account.add(50 * MB)
        process.resident += growth * MB
    assert pool.release_unused.called == is_released


def test_a_fallbacks_peak_has_its_working_memory():
    values = np.random.default_rng(0).random(2_200_000)
    query = planned(pl.LazyFrame({"value": values}).select(pl.col("value").rank().max()))
    query.run()
    memory = max((node.compute.memory for node in query.graph.nodes), key=lambda memory: memory.peak)
    assert memory.peak > 3.2 * values.nbytes and memory.working_at_peak > 0


TEXTS = [f"{number:05}" * 400 for number in range(20)]
CODES = np.random.default_rng(0).integers(0, len(TEXTS), 20_000, np.int32)


def sent(query):
    batches = []
    with pl.Config(memory_limit="20MB"):
        query.sink_batches(lambda batch: batches.append(pa.table(batch)))
    assert max(batch.nbytes for batch in batches) < 4 * MB
    return pa.concat_tables(batches)["text"].to_pylist()


@pytest.mark.parametrize("filtered", [False, True])
def test_long_repeated_text_leaves_a_scan_in_small_morsels(filtered, tmp_path):
    column = pa.DictionaryArray.from_arrays(pa.array(CODES, mask=CODES == 3), TEXTS)
    pq.write_table(pa.table({"text": column, "code": CODES}), tmp_path / "wide.parquet", store_schema=False)
    rows = pl.scan_parquet(tmp_path / "wide.parquet")
    expected = [None if code == 3 else TEXTS[code] for code in CODES if code or not filtered]
    assert sent(rows.filter(pl.col("code") > 0) if filtered else rows) == expected


def test_a_scans_filter_takes_long_repeated_text_in_pieces(tmp_path):
    columns = {"text": pa.DictionaryArray.from_arrays(CODES, TEXTS), "n": np.arange(len(CODES))}
    pq.write_table(pa.table(columns), tmp_path / "wide.parquet", store_schema=False)
    rows = pl.scan_parquet(tmp_path / "wide.parquet").filter(pl.col("text").str.ends_with("7"))
    assert pa.table(rows.select("n").collect())["n"].to_pylist() == np.flatnonzero(CODES % 10 == 7).tolist()


def test_a_join_repeats_long_text_in_small_morsels():
    texts = pl.LazyFrame({"code": np.arange(len(TEXTS), dtype=np.int32), "text": TEXTS})
    joined = pl.LazyFrame({"code": CODES}).join(texts, on="code", maintain_order="left")
    assert sent(joined) == [TEXTS[code] for code in CODES]


@pytest.mark.parametrize(("row_group_size", "groups"), [(None, 2), (40_000, 1)])
def test_wide_rows_end_a_row_group_unless_its_size_is_given(row_group_size, groups, tmp_path):
    with pl.Config(morsel_rows=1000):
        rows = pl.LazyFrame({"text": TEXTS * 2000})
        rows.sink_parquet(tmp_path / "wide.parquet", row_group_size=row_group_size)
    footer = pq.read_metadata(tmp_path / "wide.parquet")
    assert (footer.num_rows, footer.num_row_groups) == (40_000, groups)


def test_a_join_repeats_wide_probe_rows_in_small_morsels():
    texts = pl.LazyFrame({"code": np.arange(len(TEXTS), dtype=np.int32), "text": TEXTS})
    joined = texts.join(pl.LazyFrame({"code": CODES}), on="code", maintain_order="left")
    assert sent(joined) == [TEXTS[code] for code in sorted(CODES)]


def test_a_fallback_sends_wide_rows_in_small_morsels():
    texts = [TEXTS[code] for code in CODES]
    assert sent(pl.LazyFrame({"text": texts}).map_batches(lambda frame: frame)) == texts


def test_a_result_that_is_sent_in_slices_counts_until_the_last_has_gone():
    held = []
    rows = pl.LazyFrame({"n": range(900)}).map_batches(lambda frame: frame)
    with pl.Config(morsel_rows=300):
        query = planned(rows.sink_batches(lambda _: held.append(fallback.memory.held), lazy=True))
    fallback = node_named(query.graph, "in-memory-map").compute
    query.run()
    assert (held, fallback.memory.held) == ([7200] * 3, 0)
