"""Every type, encoding and codec that pyarrow, Polars and DuckDB write reads as pyarrow reads it."""

import datetime as dt
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
from morselflow.exceptions import ComputeError, DuplicateError

MOMENT = dt.datetime(2020, 1, 2, 3, 4, 5)
VALUES = [
    *((dtype, 7) for dtype in (pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16())),
    (pa.uint32(), 2**32 - 1),
    (pa.uint64(), 2**64 - 1),
    (pa.float16(), np.float16(1.5)),
    *((dtype, 1.5) for dtype in (pa.float32(), pa.float64())),
    *(
        (dtype(9, 2), Decimal("-1.25"))
        for dtype in (pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256)
    ),
    (pa.decimal256(60, 2), Decimal("9" * 50)),
    *((dtype, "é") for dtype in (pa.string(), pa.large_string(), pa.string_view(), pa.json_())),
    *((dtype, b"\0\xff") for dtype in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(2))),
    *(
        (pa.timestamp(unit, zone), MOMENT)
        for unit in ("s", "ms", "us", "ns")
        for zone in (None, "Asia/Tokyo")
    ),
    *(
        (dtype, MOMENT.time())
        for dtype in (pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns"))
    ),
    *((pa.duration(unit), dt.timedelta(seconds=-3)) for unit in ("s", "ns")),
    *((dtype, MOMENT.date()) for dtype in (pa.date32(), pa.date64())),
    *(
        (kind(pa.string()), ["a", None])
        for kind in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    ),
    (pa.list_(pa.string_view(), 2), ["a", None]),
    (pa.list_(pa.list_(pa.int8())), [[1], [], None]),
    (pa.list_(pa.dictionary(pa.int8(), pa.string())), ["a"]),
    (
        pa.struct({"a": pa.list_(pa.struct({"b": pa.string()})), "c": pa.int8()}),
        {"a": [{"b": "x"}], "c": 1},
    ),
    (pa.map_(pa.string(), pa.list_(pa.int8())), [("k", [1])]),
    (pa.map_(pa.string_view(), pa.string_view()), [("k", "v")]),
    (pa.dictionary(pa.int8(), pa.string(), ordered=True), "a"),
    (pa.dictionary(pa.int8(), pa.binary()), b"a"),
    (pa.dictionary(pa.int8(), pa.int64()), 5),
    (pa.uuid(), uuid.UUID(int=5).bytes),
    (pa.bool_(), True),
    (pa.bool8(), 1),
    (pa.null(), None),
]
TABLE = pa.table(
    {f"{n} {dtype}": pa.array([value, None, value] * 30, dtype) for n, (dtype, value) in enumerate(VALUES)}
)


def comparable(column):
    """The engine keeps an extension type's values, and not its name."""
    column = column.combine_chunks()
    values = (column.storage if isinstance(column, pa.ExtensionArray) else column).to_pylist()
    is_date64 = column.type == pa.date64()
    return [dt.datetime.combine(value, dt.time()) if is_date64 and value else value for value in values]


def assert_reads_as(scan, expected):
    numbered = scan.with_row_index("i")
    for query, rows in [
        (scan, range(len(expected))),
        (numbered.filter(pl.col("i") % 5 < 2).drop("i"), [n for n in range(len(expected)) if n % 5 < 2]),
        (numbered.sort("i", descending=True).drop("i"), range(len(expected))[::-1]),
    ]:
        found = query.collect().to_arrow()
        assert found.column_names == expected.column_names
        for name in expected.column_names:
            values = comparable(expected[name])
            assert comparable(found[name]) == [values[row] for row in rows], name


def assert_reads_as_in_pyarrow(path):
    assert_reads_as(pl.scan_parquet(path), pq.read_table(path))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"store_schema": False, "row_group_size": 40},
        {"data_page_version": "2.0", "use_dictionary": False, "write_page_checksum": True},
        {"version": "1.0", "use_deprecated_int96_timestamps": True, "store_schema": False},
        {"use_compliant_nested_type": False},
        {"store_decimal_as_integer": True, "write_page_index": True, "dictionary_pagesize_limit": 1},
    ],
)
def test_pyarrows_types(tmp_path, options):
    pq.write_table(TABLE, tmp_path / "t", **options)
    assert_reads_as_in_pyarrow(tmp_path / "t")


def test_pyarrows_types_in_parts_of_a_row_group(tmp_path, small_splits):
    pq.write_table(TABLE.slice(0, 9), tmp_path / "t")
    assert_reads_as_in_pyarrow(tmp_path / "t")


@pytest.mark.parametrize("codec", [None, "lz4", "zstd"])
def test_pyarrows_types_in_arrow_files(tmp_path, codec):
    with pa.ipc.new_file(
        tmp_path / "t", TABLE.schema, options=pa.ipc.IpcWriteOptions(compression=codec)
    ) as writer:
        writer.write_table(TABLE, max_chunksize=40)
    assert_reads_as(pl.scan_ipc(tmp_path / "t"), TABLE)


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_each_encoding_and_codec(tmp_path, small_splits, codec):
    numbers, texts = [None if n % 9 == 0 else n * n for n in range(300)], [f"text {n}" for n in range(300)]
    columns = {
        "PLAIN": numbers,
        "DELTA_BINARY_PACKED": numbers,
        "BYTE_STREAM_SPLIT": pa.array(numbers, pa.float64()),
    }
    columns |= {"DELTA_LENGTH_BYTE_ARRAY": texts, "DELTA_BYTE_ARRAY": texts, "RLE": [True, False, None] * 100}
    encodings = {name: name for name in columns}
    pq.write_table(
        pa.table(columns), tmp_path / "t", compression=codec, use_dictionary=False, column_encoding=encodings
    )
    assert_reads_as_in_pyarrow(tmp_path / "t")


DUCKDB_VALUES = """1::tinyint; 1::ubigint; 1::hugeint; 1::uhugeint; 1.5::float; 1.5::decimal(4, 1);
    1.5::decimal(38, 5); 'é'; '\\xFF'::blob; uuid(); '{}'::json; 'a'::enum('a', 'b'); date '2020-01-02';
    time '01:02:03'; '01:02:03+01'::timetz; '2020-01-02'::timestamp_s; '2020-01-02'::timestamp_ns;
    '2020-01-02'::timestamptz; interval 3 month; [1, null]; [1, 2]::int[2]; {'a': ['x']}; map {'k': 1};
    union_value(a := 1); '101'::bit; null"""


@pytest.mark.parametrize("version", ["V1", "V2"])
def test_duckdbs_types(tmp_path, version):
    for value in DUCKDB_VALUES.split(";"):
        is_null = "false" if "int[2]" in value else "range % 2 = 1"  # pyarrow cannot read a null array.
        rows = f"select v.x from range(6) left join (select {value} as x) v on not {is_null}"
        duckdb.sql(f"copy ({rows}) to '{tmp_path / 't'}' (format parquet, parquet_version {version})")
        assert_reads_as_in_pyarrow(tmp_path / "t")


def test_polars_types(tmp_path):
    kinds = {
        polars.Enum(["a", "b"]): "b",
        polars.Categorical(): "x",
        polars.Array(polars.String, 2): ["a", None],
        polars.List(polars.Categorical): ["a"],
        polars.Struct({"a": polars.Enum(["z"])}): {"a": "z"},
        polars.Int128(): 2**100,
        polars.Float16(): 1.5,
        polars.Decimal(38, 3): Decimal("1.125"),
        polars.Duration("ms"): dt.timedelta(1),
        polars.Time(): dt.time(1),
        polars.Binary(): b"\xff",
        polars.Null(): None,
    }
    frame = polars.DataFrame(
        [polars.Series(str(dtype), [value, None] * 3, dtype) for dtype, value in kinds.items()]
    )
    for name in frame.columns:
        frame.select(polars.col(name).alias("x")).write_parquet(tmp_path / "t")
        try:
            expected = pq.read_table(tmp_path / "t")
        except (pa.ArrowException, OSError):
            with pytest.raises(ComputeError, match='t" cannot be read as Parquet'):
                pl.read_parquet(tmp_path / "t")
        else:
            assert_reads_as(pl.scan_parquet(tmp_path / "t"), expected)


def test_a_repeated_column_name_names_the_file(tmp_path):
    pq.write_table(pa.table([[1], [2]], names=["a", "a"]), tmp_path / "t")
    with pytest.raises(DuplicateError, match='t" cannot be read: two columns would be named "a"'):
        pl.read_parquet(tmp_path / "t")
