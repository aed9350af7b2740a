"""Scans and sinks through the adapter read and write what Polars does."""

import datetime as dt
import io
import threading

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.io.plugins import register_io_source
from polars.testing import assert_frame_equal

import morselflow
from planscope import MorselflowEngine
from tests.support.sweep import delegated_in

ENGINE = MorselflowEngine()
ROWS = pl.DataFrame(
    {
        "k": [1, 2, 3, 4, 5],
        "g": pl.Series(["a", "b", "a", None, "b"], dtype=pl.Categorical),
        "x": [1e21, 0.1, None, float("nan"), -0.0],
        "at": [dt.datetime(2024, 1, day, 3) for day in range(1, 6)],
    }
)


def assert_as_on_polars(query, *, left_to_polars):
    assert_frame_equal(query.collect(engine=ENGINE), query.collect())
    assert delegated_in(query) == left_to_polars


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b\n1,NA\n\n3,4\n", {}),
        ("Sales\n\nday;amount\n01.03.2024;1,5\n", {"truncate_ragged_lines": True}),
        ("day,n\n01/02/2024,007\n", {"try_parse_dates": True}),
        ("n\n" + "9" * 30 + "\n", {}),
        (
            "a|b\n1|x\n2|y\n",
            {"separator": "|", "n_rows": 1, "row_index_name": "i", "new_columns": ["p", "q"]},
        ),
        ("a,b\n", {}),
    ],
)
def test_csv_is_read_as_polars_reads_it(text, options, tmp_path):
    (tmp_path / "rows.csv").write_text(text)
    for source in (tmp_path / "rows.csv", text.encode()):
        rows = pl.scan_csv(source, **options)
        for query in (rows, rows.select(pl.len()), rows.select(pl.last()).head(1)):
            assert_as_on_polars(query, left_to_polars=["scan_csv"])


def test_a_column_that_is_not_read_cannot_fail_the_scan(tmp_path):
    (tmp_path / "rows.csv").write_text("a,b\n1,2\n3,x\n")
    rows = pl.scan_csv(tmp_path / "rows.csv", infer_schema_length=1)
    assert rows.select("a").collect(engine=ENGINE).height == 2
    with pytest.raises(pl.exceptions.ComputeError, match="could not parse"):
        rows.collect(engine=ENGINE)


@pytest.mark.parametrize(
    "options",
    [{}, {"n_rows": 3, "row_index_name": "i", "row_index_offset": 7}, {"include_file_paths": "file"}],
    ids=str,
)
def test_morselflow_reads_parquet_itself(options, tmp_path):
    ROWS.with_columns(month=pl.col("k") % 2).write_parquet(tmp_path / "rows", partition_by="month")
    for source in (tmp_path / "rows", tmp_path / "rows" / "*" / "*.parquet"):
        assert_as_on_polars(pl.scan_parquet(source, **options).filter(pl.col("k") > 1), left_to_polars=[])


@pytest.mark.parametrize(
    "values", [("1", "NULL"), ("a%20b", "c"), ("01.02.2024", "03.02.2024"), ("007", "8"), ("a", "a-b")]
)
def test_partitions_have_polars_values_and_order(values, tmp_path):
    for number, value in enumerate(values):
        (folder := tmp_path / f"p={value}").mkdir()
        pl.DataFrame({"k": [number]}).write_parquet(folder / "0.parquet")
    query = pl.scan_parquet(tmp_path)
    assert_frame_equal(query.collect(engine=ENGINE), query.collect())


def test_polars_reads_what_morselflow_would_read_otherwise(tmp_path):
    pq.write_table(
        pa.table({"at": ROWS["at"]}),
        tmp_path / "old.parquet",
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    )
    assert_as_on_polars(pl.scan_parquet(tmp_path / "old.parquet"), left_to_polars=["scan_parquet"])
    ROWS.write_parquet(tmp_path / "rows.parquet")
    upcast = pl.ScanCastOptions(integer_cast="upcast")
    query = pl.scan_parquet(tmp_path / "rows.parquet", cast_options=upcast)
    assert_as_on_polars(query, left_to_polars=["scan_parquet"])
    ROWS.write_ndjson(tmp_path / "rows.ndjson")
    assert_as_on_polars(pl.scan_ndjson(tmp_path / "rows.ndjson"), left_to_polars=["scan_ndjson"])
    ROWS.write_ipc(tmp_path / "rows.arrow")
    assert_as_on_polars(pl.scan_ipc(tmp_path / "rows.arrow"), left_to_polars=[])


def test_a_source_of_the_users_is_read_only_as_far_as_needed():
    def endless(columns, *_):
        while True:
            yield pl.DataFrame({"k": range(100_000)})

    assert register_io_source(endless, schema={"k": pl.Int64}).head(3).collect(engine=ENGINE).height == 3


@pytest.mark.parametrize("rows", [ROWS, ROWS.clear()], ids=["rows", "empty"])
@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("csv", {}),
        (
            "csv",
            {"separator": ";", "float_precision": 2, "datetime_format": "%d.%m.", "quote_style": "always"},
        ),
        ("ndjson", {}),
    ],
)
def test_text_is_written_byte_for_byte_as_by_polars(format, options, rows, tmp_path):
    opened = io.BytesIO()
    getattr(rows.lazy(), f"sink_{format}")(tmp_path / "theirs", **options)
    with morselflow.Config(morsel_rows=2):
        for target in (tmp_path / "ours", tmp_path / "ours", opened):
            getattr(rows.lazy(), f"sink_{format}")(target, **options, engine=ENGINE)
    assert (tmp_path / "ours").read_bytes() == opened.getvalue() == (tmp_path / "theirs").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ours", "theirs"]


@pytest.mark.parametrize(
    ("format", "options", "left_to_polars"),
    [
        ("parquet", {"compression": "gzip", "row_group_size": 2, "mkdir": True}, []),
        ("parquet", {"metadata": {"by": "me"}, "mkdir": True}, ["sink_parquet"]),
        ("ipc", {"compression": "zstd", "mkdir": True}, ["sink_ipc"]),
    ],
)
def test_a_binary_file_reads_back_the_same(format, options, left_to_polars, tmp_path):
    sink = getattr(ROWS.lazy(), f"sink_{format}")(path := tmp_path / "new" / "rows", lazy=True, **options)
    assert delegated_in(sink) == left_to_polars
    assert sink.collect(engine=ENGINE).shape == (0, 0)
    assert_frame_equal(getattr(pl, f"read_{format}")(path), ROWS)


def test_partitions_and_several_sinks_are_written(tmp_path):
    rows = ROWS.lazy()
    sinks = [
        rows.sink_parquet(pl.PartitionBy(tmp_path / "parts", key="g"), mkdir=True, lazy=True),
        rows.head(1).sink_csv(tmp_path / "one.csv", lazy=True),
    ]
    pl.collect_all(sinks, lazy=True).collect(engine=ENGINE)
    assert_frame_equal(pl.scan_parquet(tmp_path / "parts").sort("k").collect(), ROWS)
    assert pl.read_csv(tmp_path / "one.csv").height == 1


def test_a_failure_keeps_the_older_file_and_leaves_no_thread(tmp_path):
    (path := tmp_path / "rows.csv").write_text("older")
    failing = pl.LazyFrame({"k": ["1"] * 50 + ["x"]}).select(pl.col("k").cast(pl.Int8))
    with pytest.raises(pl.exceptions.InvalidOperationError), morselflow.Config(morsel_rows=2, threads=1):
        failing.sink_csv(path, engine=ENGINE)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["older"]
    assert "planscope-polars-sink" not in [thread.name for thread in threading.enumerate()]


def test_a_query_may_replace_the_file_that_it_reads(tmp_path):
    (path := tmp_path / "rows.csv").write_text("k\n1\n2\n")
    pl.scan_csv(path).select(pl.col("k") * 2).sink_csv(path, engine=ENGINE)
    assert path.read_text() == "k\n2\n4\n"


def test_the_error_of_polars_sink_is_raised(tmp_path):
    with pytest.raises(FileNotFoundError), morselflow.Config(morsel_rows=1):
        ROWS.lazy().sink_csv(tmp_path / "nowhere" / "rows.csv", engine=ENGINE)
