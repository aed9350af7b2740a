"""What the nodes count, apart from inferred working memory, is what Arrow and numpy have allocated."""

import threading
import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
from morselflow.query import warm_up
from morselflow.runtime.memory import MemoryAccount
from tests.support.rules import planned

ROWS = 1_000_000

QUERIES = {
    "join": lambda rows: rows.join(rows.select(pl.col("key") + 1, "value", "text"), on="key"),
    "join with no sample": lambda rows: rows.join(
        rows.select(pl.col("key") + 1, "value", "text"), on="key", maintain_order="left"
    ),
    "sort": lambda rows: rows.sort("value"),
    "group-by": lambda rows: rows.group_by("key", "text").agg(pl.col("value").sum(), pl.len()),
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    generator, path = np.random.default_rng(0), tmp_path_factory.mktemp("memory") / "rows.parquet"
    keys = generator.permutation(ROWS)
    pq.write_table(
        pa.table({"key": keys, "value": generator.random(ROWS), "text": pa.array(keys).cast(pa.string())}),
        path,
        20_000,
    )
    return pl.scan_parquet(path)


def peaks(query, monkeypatch):
    """The most that was accounted for, and the most that was allocated, which is looked at on every call."""
    accounted, allocated, accounts = [0], [0], [node.compute.memory for node in query.graph.nodes]
    count, before = MemoryAccount._count, pa.total_allocated_bytes()

    def count_and_look(self, nbytes):
        count(self, nbytes)
        accounted[0] = max(accounted[0], sum(account.held - account.working for account in accounts))

    def look(*_):
        allocated[0] = max(
            allocated[0], pa.total_allocated_bytes() - before + tracemalloc.get_traced_memory()[0]
        )

    monkeypatch.setattr(MemoryAccount, "_count", count_and_look)
    warm_up()
    tracemalloc.start()
    threading.setprofile(look)
    try:
        query.run()
    finally:
        threading.setprofile(None)
        tracemalloc.stop()
    return accounted[0], allocated[0]


@pytest.mark.parametrize("name", QUERIES)
def test_the_accounted_peak_is_within_a_quarter_of_the_allocated(name, rows, monkeypatch):
    with pl.Config(threads=1, morsel_rows=20_000):
        query = planned(QUERIES[name](rows).sink_batches(lambda batch: None, lazy=True))
    accounted, allocated = peaks(query, monkeypatch)
    print(f"{name}: {accounted / 1e6:.1f} MB accounted, {allocated / 1e6:.1f} MB allocated")
    assert allocated > 20e6
    assert accounted == pytest.approx(allocated, rel=0.25)
