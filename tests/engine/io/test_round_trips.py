"""What each sink writes reads back equal in Polars, in DuckDB and here."""

import datetime as dt
import math
from decimal import Decimal

import duckdb
import polars
import pyarrow as pa
import pytest

import morselflow as pl
from tests.support.comparing import assert_same

MOMENTS = [dt.datetime(1969, 12, 31, 23, 59, 59, 500_000), dt.datetime(2024, 3, 31, 1, 30), None]
TEXTS = [
    "",
    None,
    'say "hi"',
    "a,b",
    "two\nlines",
    "cr\rlf\r\n",
    " é\t😀 ",
    "\\",
    "#",
    "null",
    "007",
    "\u2028",
]
FLAT = {
    "bigint": ([2**63 - 1, -(2**63), None], pa.int64()),
    "ubigint": ([2**64 - 1, 0, None], pa.uint64()),
    "tinyint": ([-128, None], pa.int8()),
    "double": ([0.1, -0.0, 1.0, 1e300, 5e-324, 123456789012345680.0, None], pa.float64()),
    "float": ([0.1, 3e38, None], pa.float32()),
    "decimal(38, 9)": ([Decimal("0.000000001"), Decimal("-" + "9" * 29), None], pa.decimal128(38, 9)),
    "boolean": ([True, False, None], pa.bool_()),
    "varchar": (TEXTS, pa.large_string()),
    "date": ([dt.date(1, 1, 1), dt.date(2024, 2, 29), None], pa.date32()),
    "timestamp": ([*MOMENTS, dt.datetime(2024, 1, 1, 0, 0, 0, 1)], pa.timestamp("us")),
    "timestamp_ns": ([1, 1_700_000_000_123_456_789, -1, None], pa.timestamp("ns")),
    "timestamptz": (MOMENTS, pa.timestamp("us", "Europe/Paris")),
    "time": ([dt.time(0), dt.time(23, 59, 59, 999_999), None], pa.time64("ns")),
}
NOT_FINITE = {"float8": ([math.nan, math.inf, -math.inf, None], pa.float64())}
NESTED = {
    "date[]": ([[dt.date(2024, 1, 2), None], [], None], pa.large_list(pa.date32())),
    "struct(a varchar, b bigint[])": (
        [{"a": "x", "b": [1]}, {"a": None, "b": None}, None],
        pa.struct({"a": pa.large_string(), "b": pa.large_list(pa.int64())}),
    ),
}
BINARY = {"blob": ([b"\0\xff", b"", None], pa.large_binary())}
HELD = {
    "parquet": FLAT | NOT_FINITE | NESTED | BINARY,
    "ipc": FLAT | NOT_FINITE | NESTED | BINARY,
    "csv": FLAT | NOT_FINITE,
    "ndjson": FLAT | NESTED,
}


@pytest.fixture(params=HELD)
def case(request, tmp_path):
    """A format, a file that its sink wrote, and the rows in it. Each column is named for its DuckDB type."""
    columns = HELD[request.param].items()
    table = pa.table({name: pa.array((values * 12)[:12], dtype) for name, (values, dtype) in columns})
    with pl.Config(morsel_rows=5):
        getattr(pl.LazyFrame(table), f"sink_{request.param}")(tmp_path / "out")
    return request.param, tmp_path / "out", table


@pytest.mark.parametrize("module", [polars, pl])
def test_in_polars_and_here(case, module):
    format, path, table = case
    expected = module.from_arrow(table)
    options = {"schema": expected.schema} if format in ("csv", "ndjson") else {}
    if (module, format) == (polars, "ndjson"):  # Its reader takes neither type, even from its own writer.
        time, money = polars.col("time"), polars.col("decimal(38, 9)")
        found = polars.read_ndjson(path, schema=expected.with_columns(time.cast(str), money.cast(str)).schema)
        assert_same(
            found.with_columns(time.str.to_time("%T%.f"), money.cast(polars.Decimal(38, 9))), expected
        )
    else:
        assert_same(getattr(module, f"read_{format}")(path, **options), expected)


def test_ndjson_writes_maps_and_arrays_as_lists(tmp_path):
    pairs, array = pa.map_(pa.string(), pa.int8()), pa.list_(pa.int8(), 2)
    table = pa.table({"m": pa.array([[("k", 1)], None], pairs), "a": pa.array([None, [1, 2]], array)})
    pl.LazyFrame(table).sink_ndjson(tmp_path / "out")
    assert (tmp_path / "out").read_text() == '{"m":[{"key":"k","value":1}],"a":null}\n{"m":null,"a":[1,2]}\n'


def test_in_duckdb(case):
    format, path, table = case
    connection, columns = duckdb.connect(), {name: name for name in table.column_names}
    if format == "ipc":  # DuckDB has no reader of its own for it.
        found = connection.from_arrow(pa.ipc.open_file(path).read_all())
    elif format == "parquet":
        found = connection.read_parquet(str(path))
    else:
        reader = "read_csv(?, allow_quoted_nulls=false," if format == "csv" else "read_json(?,"
        found = connection.sql(f"from {reader} columns={columns})", params=[str(path)])
    found = found.to_arrow_table().rename_columns(table.column_names).cast(table.schema)
    assert_same(polars.from_arrow(found), polars.from_arrow(table))
