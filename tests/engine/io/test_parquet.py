"""Scanning Parquet files as other programs write them."""

import datetime as dt
from decimal import Decimal

import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
from morselflow.exceptions import ComputeError, SchemaError
from tests.support.comparing import assert_same

TABLE = pa.table(
    {
        "nested": [{"a": 1, "b": ["x"]}, None, {"a": None, "b": []}] * 40,
        "a.b": pa.array([1, None, 3] * 40, pa.uint16()),
        "view": pa.array(["é", None, "repeated"] * 40, pa.string_view()),
        "distinct": [f"text {n}" for n in range(120)],
        "category": pa.array(["x", "y", None] * 40).dictionary_encode(),
        "money": pa.array([Decimal("1.25"), None, Decimal("-3")] * 40, pa.decimal128(30, 2)),
        "moment": pa.array(
            [dt.datetime(2020, 1, 1), None, dt.datetime(1900, 1, 1)] * 40, pa.timestamp("ms", "UTC")
        ),
        "flag": [True, None, False] * 40,
        "nothing": pa.nulls(120),
    }
)


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
@pytest.mark.parametrize(
    "options", [{}, {"row_group_size": 7}, {"use_dictionary": False, "compression": "zstd"}]
)
def test_types_and_encodings_read_as_in_polars(tmp_path, options, engine):
    pq.write_table(TABLE, tmp_path / "t.parquet", **options)
    for query in (
        lambda m: m.scan_parquet(tmp_path / "t.parquet"),
        lambda m: m.scan_parquet(tmp_path / "t.parquet").filter(m.col("view") != "é").select("money", "a.b"),
        lambda m: (
            m.scan_parquet(tmp_path / "t.parquet").group_by("view", "category", maintain_order=True).len()
        ),
        lambda m: m.scan_parquet(tmp_path / "t.parquet").select(m.len()),
        lambda m: m.scan_parquet(tmp_path / "t.parquet").filter(m.col("a.b") > 9),
    ):
        assert_same(query(pl).collect(engine=engine), query(polars).collect())


def test_a_list_a_glob_and_a_folder_read_in_order(tmp_path):
    paths = [tmp_path / f"part{n}.parquet" for n in range(3)]
    for path, values in zip(paths, ([1, 2], [], [3]), strict=True):
        pq.write_table(pa.table({"n": pa.array(values, pa.int64())}), path)
    for source in (paths, tmp_path / "part*.parquet", tmp_path):
        assert pl.scan_parquet(source).collect().rows() == [(1,), (2,), (3,)]


def test_files_that_disagree_are_both_named(tmp_path):
    pq.write_table(pa.table({"n": [1]}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"n": ["x"]}), tmp_path / "b.parquet")
    with pytest.raises(SchemaError, match=r'"n" is Int64 in .*a\.parquet" and String in .*b\.parquet'):
        pl.scan_parquet(tmp_path).collect()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-20],
        lambda data: b"a,b\n1,2\n",
        lambda data: b"",
        lambda data: data[:4] + bytes(60) + data[64:],
    ],
)
def test_a_damaged_file_names_itself(tmp_path, damage):
    path = tmp_path / "damaged.parquet"
    pq.write_table(TABLE, path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ComputeError, match=r'damaged\.parquet" cannot be read as Parquet'):
        pl.scan_parquet(path).collect()
