"""The decoder of Parquet's pages: equal to pyarrow on whole files, and safe on damaged ones."""

import io
import itertools
from decimal import Decimal

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
from morselflow.compute import buffers
from morselflow.exceptions import ComputeError
from morselflow.io import parquet, reading
from morselflow.io.pages.chunks import Chunk
from morselflow.io.pages.column import FlatColumn
from morselflow.io.pages.headers import UnusualPagesError
from morselflow.io.paths import File

ROWS = 3_000
TYPES = [
    *(pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()),
    *(pa.float32(), pa.float64(), pa.date32(), pa.timestamp("us"), pa.timestamp("ns"), pa.time64("ns")),
    *(pa.decimal128(digits, 2) for digits in (3, 9, 13, 18, 20, 38)),
    *(pa.large_string(), pa.large_binary(), pa.bool_(), pa.large_list(pa.int32())),
]
LEFT_TO_PYARROW = ("bool", "large_list", "time64")


def values_of(dtype, count, chance):
    if pa.types.is_decimal(dtype):
        digits = (chance.integers(0, 10, chance.integers(1, dtype.precision + 1)) for _ in range(count))
        return pa.array([Decimal((int(chance.integers(2)), each.tolist(), -2)) for each in digits], dtype)
    if dtype in (pa.large_string(), pa.large_binary()):
        return pa.array(
            ["".join(chance.choice(list("aé€ z"), n)) for n in chance.integers(0, 50, count)], dtype
        )
    if pa.types.is_large_list(dtype):
        return pa.array([[1] * n for n in chance.integers(0, 3, count)], dtype)
    if pa.types.is_temporal(dtype):
        return pa.array(chance.integers(0, 100_000, count).astype(f"i{dtype.byte_width}")).view(dtype)
    if dtype == pa.bool_() or pa.types.is_floating(dtype):
        return pa.array(chance.normal(size=count).clip(0)).cast(dtype, safe=False)
    return pa.array(np.frombuffer(chance.bytes(count * dtype.byte_width), dtype.to_pandas_dtype()))


@pytest.fixture(scope="module")
def table():
    """Each type with one, few and many values, which come alone or in runs, and with every kind of nulls."""
    chance, columns = np.random.default_rng(0), {}
    in_runs = np.repeat(chance.random(ROWS), chance.geometric(0.05, ROWS))[:ROWS]
    nulls = [None, chance.random(ROWS) < 0.3, in_runs < 0.5, np.arange(ROWS) < ROWS - 7, np.ones(ROWS, bool)]
    for dtype in TYPES:
        values = values_of(dtype, 700, chance)
        picks = [chance.integers(0, 700, ROWS), (in_runs * 9).astype(int), np.zeros(ROWS, int)]
        for number, (pick, mask) in enumerate([(picks[0], None), *zip(itertools.cycle(picks), nulls)]):
            columns[f"{dtype} {number}"] = values.take(pa.array(pick, mask=mask))
    fields = [pa.field(name, each.type, not name.endswith(" 0")) for name, each in columns.items()]
    return pa.table(columns, schema=pa.schema(fields))


def by_pyarrow(**options):
    def write(table, path):
        pq.write_table(table, path, row_group_size=2_000, data_page_size=300, write_batch_size=150, **options)

    return write


def by_polars(**options):
    return lambda table, path: polars.from_arrow(table).write_parquet(path, data_page_size=500, **options)


def by_duckdb(options):
    def write(table, path):
        with duckdb.connect() as connection:
            connection.register("t", table).execute(f"copy t to '{path}' (format parquet, {options})")

    return write


WRITERS = {
    f"pyarrow {version} {codec} {'dictionary' if encodes else 'plain'}": by_pyarrow(
        data_page_version=version, compression=codec, use_dictionary=encodes, write_page_checksum=encodes
    )
    for version in ("1.0", "2.0")
    for codec, encodes in [("snappy", True), ("zstd", False), ("none", True)]
} | {
    "pyarrow, dictionaries that overflow": by_pyarrow(dictionary_pagesize_limit=600, compression="zstd"),
    "pyarrow, decimals as integers": by_pyarrow(store_decimal_as_integer=True),
    "pyarrow, the first format": by_pyarrow(
        version="1.0", store_schema=False, coerce_timestamps="us", allow_truncated_timestamps=True
    ),
    "polars zstd": by_polars(),
    "polars snappy": by_polars(compression="snappy", row_group_size=1_000),
    "duckdb": by_duckdb("compression snappy"),
}
OTHER_WRITERS = {
    "gzip": by_pyarrow(compression="gzip"),
    "lz4": by_polars(compression="lz4"),
    "deltas": by_pyarrow(use_dictionary=False, column_encoding={"int64 0": "DELTA_BINARY_PACKED"}),
    "split streams": by_pyarrow(use_dictionary=False, use_byte_stream_split=["int64 0"]),
}


def some_rows(height, chance):
    yield np.arange(height)
    yield np.flatnonzero(chance.random(height) < chance.choice([0.01, 0.5, 0.99]))
    yield np.arange(*sorted(chance.integers(0, height + 1, 2)))


def assert_as_pyarrow_reads(path, monkeypatch):
    """Returns the columns that the decoder left to pyarrow."""
    with monkeypatch.context() as patched:
        patched.setattr(FlatColumn, "of", lambda *_: None)
        expected = pl.read_parquet(path)._table
    left, chance, first_row = set(), np.random.default_rng(1), 0
    repetitive = parquet._RowGroup.repetitive
    monkeypatch.setattr(parquet._RowGroup, "repetitive", lambda g, c: left.update(c) or repetitive(g, c))
    file = parquet._ParquetFile(File(path), {})
    for split in file.splits(expected.column_names, None):
        for rows in filter(len, some_rows(split.rows, chance)):
            frame = split.read_rows(expected.column_names, rows.astype(np.uint32))
            wanted = expected.take(rows + first_row)
            for name, column in frame.columns.items():
                column.validate(full=True)
                assert buffers.plain(column).equals(wanted[name].combine_chunks()), name
        first_row += split.rows
    assert first_row == expected.num_rows
    return left


@pytest.mark.parametrize("writer", WRITERS)
def test_any_rows_of_every_type_are_what_pyarrow_reads(writer, table, tmp_path, monkeypatch):
    WRITERS[writer](table, tmp_path / "t.parquet")
    left = assert_as_pyarrow_reads(tmp_path / "t.parquet", monkeypatch)
    assert [name for name in left if not name.startswith(LEFT_TO_PYARROW)] == []


@pytest.mark.parametrize("writer", ["pyarrow 2.0 snappy dictionary", "polars zstd", "duckdb"])
def test_so_are_those_of_a_row_group_that_is_read_in_parts(writer, table, tmp_path, monkeypatch):
    WRITERS[writer](table, tmp_path / "t.parquet")
    monkeypatch.setattr(reading, "SPLIT_BYTES", 2_000_000)
    left = assert_as_pyarrow_reads(tmp_path / "t.parquet", monkeypatch)
    assert [name for name in left if not name.startswith(LEFT_TO_PYARROW)] == []


@pytest.mark.parametrize("writer", OTHER_WRITERS)
def test_other_codecs_and_encodings_are_left_to_pyarrow(writer, table, tmp_path, monkeypatch):
    OTHER_WRITERS[writer](table, tmp_path / "t.parquet")
    assert "int64 0" in assert_as_pyarrow_reads(tmp_path / "t.parquet", monkeypatch)


def chunks_in(data):
    file = pq.ParquetFile(io.BytesIO(data))
    for leaf, field in enumerate(file.schema_arrow):
        column = FlatColumn.of(file.schema.column(leaf), field.type, field.type)
        yield Chunk.of(column, pa.BufferReader(data), len(data), file.metadata.row_group(0).column(leaf))


def written(table, **options):
    pq.write_table(table, target := io.BytesIO(), data_page_size=100, write_batch_size=40, **options)
    return target.getvalue()


def damaged(pages, chance):
    pages = bytearray(pages)
    for _ in range(chance.integers(1, 4)):
        at = int(
            chance.integers(len(pages)) if chance.random() < 0.7 else chance.integers(min(30, len(pages)))
        )
        match chance.integers(8):
            case 0:
                del pages[at + 1 : at + 1 + chance.integers(1, 40)]
            case 1:
                pages[at : at + 5] = b"\xff\xff\xff\xff\x07"
            case 2 | 3:
                pages[at] = chance.choice([0, 1, 32, 33, 127, 128, 255])
            case _:
                pages[at] ^= 1 << chance.integers(8)
    return bytes(pages)


@pytest.mark.parametrize("codec", ["none", "snappy", "zstd"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_damaged_pages_give_an_error_or_a_valid_column(codec, version, table, turns=120):
    """The kernels check their bounds in tests, so an unchecked length would raise an IndexError here."""
    types = ("int32", "double", "decimal128(20, 2)", "large_binary")
    few = table.select([f"{name} {number}" for name in types for number in (0, 2, 3)]).slice(0, 200)
    chance, outcomes = np.random.default_rng(2), set()
    for encodes in (True, False):
        options = {"compression": codec, "data_page_version": version, "use_dictionary": encodes}
        for chunk in chunks_in(written(few, write_statistics=encodes, **options)):
            pages, choices = chunk.read(chunk.start, chunk.end), list(some_rows(200, chance))
            for turn in range(turns):
                rows = choices[turn % 3].astype(np.uint32)
                try:
                    column = chunk.column.decode(damaged(pages, chance), chunk.codec, 200, rows)
                except (pa.ArrowInvalid, UnusualPagesError) as error:
                    outcomes.add(type(error))
                else:
                    outcomes.add(None)
                    assert len(column) == len(rows)
                    column.validate(full=not pa.types.is_decimal(column.type))
    assert outcomes == {None, pa.ArrowInvalid, UnusualPagesError}


def with_last_byte_set(path, table, **options):
    data = bytearray(written(table, compression="none", **options))
    data[next(chunks_in(bytes(data))).end - 1] = 0xFF
    path.write_bytes(data)
    return pl.scan_parquet(path)


def test_a_wrong_checksum_is_an_error_only_where_the_page_is_needed(tmp_path):
    table = pa.table({"x": range(1_000), "id": range(1_000)})
    scan = with_last_byte_set(tmp_path / "t.parquet", table, write_page_checksum=True)
    assert scan.filter(pl.col("id") < 3).collect()["x"].to_list() == [0, 1, 2]
    with pytest.raises(ComputeError, match=r't.parquet" cannot be read as Parquet: .* match its checksum'):
        scan.collect()


def test_an_index_beyond_the_dictionary_is_an_error(tmp_path):
    scan = with_last_byte_set(tmp_path / "t.parquet", pa.table({"x": list("abcde") * 8}))
    with pytest.raises(ComputeError, match="refers to an entry that its dictionary does not have"):
        scan.collect()


def test_long_repeated_text_is_not_spelt_out_for_each_row(tmp_path):
    texts = pa.array([letter * 5_000 for letter in "abc"]).take(np.arange(3_000) % 3)
    pq.write_table(pa.table({"t": texts}), tmp_path / "t.parquet")
    [split] = parquet._ParquetFile(File(tmp_path / "t.parquet"), {}).splits(["t"], None)
    assert split.read(["t"]).nbytes < 30_000
