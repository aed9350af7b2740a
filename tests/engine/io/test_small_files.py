"""A scan of many small files takes short cuts, and gives the same rows."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
from tests.support.rules import planned

FILES, ROWS = 400, 3
NUMBERS = range(FILES * ROWS)
TABLE = pa.table(
    {
        "n": NUMBERS,
        "text": pa.array([f"t{n % 2}" if n % 7 else None for n in NUMBERS]),
        "price": pa.array([Decimal(n) / 4 for n in NUMBERS], pa.decimal128(9, 2)),
    }
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    for file in range(FILES):
        pq.write_table(TABLE.slice(file * ROWS, ROWS), folder / f"{file:03}.parquet")
    return folder


def scan_node(rows):
    query = planned(rows)
    query.run()
    return next(node for node in query.graph.nodes if node.compute.report.scan)


def test_they_go_as_a_few_morsels(folder):
    assert pa.table(pl.scan_parquet(folder).collect()).to_pydict() == TABLE.to_pydict()
    assert scan_node(pl.scan_parquet(folder)).outputs[0].sent.morsels < FILES / 20


def test_a_filter_and_a_slice_keep_the_right_rows(folder):
    rows = pl.scan_parquet(folder).slice(4, 1000).filter(pl.col("text") == "t1").select("n")
    assert pa.table(rows.collect())["n"].to_pylist() == [n for n in range(4, 1004) if n % 2 and n % 7]


def test_statistics_are_used_again_once_they_skip_a_file(folder):
    scan = scan_node(pl.scan_parquet(folder).filter(pl.col("n") < 300 * ROWS))
    assert scan.outputs[0].sent.rows == 300 * ROWS
    assert 100 - 16 <= scan.compute.report.scan.files.skipped <= 100
