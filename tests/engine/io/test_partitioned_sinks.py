"""Sinks that write a folder of files."""

import datetime as dt

import polars
import psutil
import pytest

import morselflow
from morselflow.exceptions import ComputeError, InvalidOperationError
from morselflow.io import partitioned
from planscope import MorselflowEngine
from planscope.adapter.query import PolarsQuery, left_to_polars

AWKWARD = ["a/b", "..", "../../x", "/x", None, "", "é %=:*~+,-_.!$&'()@;?#[]\\", '"<>|^`{}\n\0', "a/b"]


def rows(pl):
    return pl.LazyFrame({"s": AWKWARD, "k": range(9)}).with_columns(
        b=pl.col("k") > 4, x=pl.col("k") // 4 / 2, day=dt.date(2020, 1, 2), at=dt.datetime(2020, 1, 2, 3)
    )


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def contents(folder, format="parquet"):
    def read(path):
        return getattr(polars, f"read_{format}")(path.read_bytes()).to_dict(as_series=False)

    return {name: read(folder / name) for name in files_in(folder)}


@pytest.mark.parametrize(
    ("format", "options"),
    [
        *((format, "key='s'") for format in ("parquet", "ipc", "csv", "ndjson")),
        ("parquet", "key=['b', 'x', 'day', 'at'], include_key=False"),
        ("parquet", "key={'half': pl.col('k') // 5}, max_rows_per_file=2"),
        ("parquet", "key=pl.col('k') % 2"),
        ("parquet", "key=pl.col('b').cast(str).cast(pl.Enum(['true', 'false']))"),
        ("csv", "max_rows_per_file=4"),
        (
            "csv",
            "key='b', file_path_provider=lambda a: f'x/{a.partition_keys.item()}{a.index_in_partition}.csv'",
        ),
    ],
)
@pytest.mark.parametrize("height", [9, 0])
def test_the_files_are_those_of_polars(format, options, height, tmp_path, monkeypatch):
    def write(pl, name, **more):
        target = eval(f"pl.PartitionBy(folder, {options})", {"pl": pl, "folder": tmp_path / name})
        getattr(rows(pl).head(height), f"sink_{format}")(target, **more)
        return contents(tmp_path / name, format)

    expected = write(polars, "polars")
    assert write(morselflow, "in-memory", engine="in-memory") == expected
    assert write(polars, "adapter", engine=MorselflowEngine()) == expected
    monkeypatch.setattr(partitioned, "GATHERED_BYTES", 1)
    with morselflow.Config(morsel_rows=2, threads=2):
        assert write(morselflow, "streaming") == expected
    assert len(files_in(tmp_path)) == 4 * len(expected)


def test_the_adapter_leaves_plain_parquet_partitions_to_morselflow(tmp_path):
    sink = rows(polars).sink_parquet(polars.PartitionBy(tmp_path, key=["s", "day"]), lazy=True)
    assert not left_to_polars(PolarsQuery(sink).sinks())
    rows(polars).sink_parquet(polars.PartitionBy(tmp_path, key="b", max_rows_per_file=2))
    assert left_to_polars(PolarsQuery(sink).sinks())


def test_awkward_names_and_values_stay_inside_and_read_back(tmp_path):
    values = [*AWKWARD, "__HIVE_DEFAULT_PARTITION__"]
    frame = morselflow.LazyFrame({"k": range(10), "../s=": values})
    frame.sink_parquet(morselflow.PartitionBy(tmp_path / "out", key="../s=", include_key=False))
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert morselflow.read_parquet(tmp_path / "out").sort("k").rows() == frame.collect().rows()


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"key": morselflow.col("s") + "x" * 300}, ComputeError, "too long"),
        ({"key": morselflow.col("k").max()}, InvalidOperationError, "its own row"),
        ({"key": morselflow.struct("k")}, InvalidOperationError, "cannot name a folder"),
        ({"key": "*", "include_key": False}, InvalidOperationError, "no columns"),
        ({"key": "b", "file_path_provider": lambda _: "../x"}, ComputeError, "not inside"),
        ({"key": "b", "file_path_provider": lambda _: "same"}, ComputeError, "two files"),
    ],
)
def test_what_cannot_be_written_leaves_nothing(options, error, words, tmp_path):
    with pytest.raises(error, match=words):
        rows(morselflow).sink_parquet(morselflow.PartitionBy(tmp_path / "a" / "b", **options))
    assert not list(tmp_path.iterdir())


def test_a_failure_keeps_the_older_files(tmp_path, monkeypatch):
    monkeypatch.setattr(partitioned, "GATHERED_BYTES", 1)
    target = morselflow.PartitionBy(tmp_path, key="g")
    morselflow.LazyFrame({"g": [1], "v": [0]}).sink_parquet(target)
    (tmp_path / "g=3").write_text("in the way")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    frame = morselflow.LazyFrame({"g": [1, 2, 3] * 9, "v": ["1"] * 26 + ["x"]})
    for failing in (frame.cast({"v": morselflow.Int8}), frame):  # In the query, and then in the last move.
        with pytest.raises(morselflow.exceptions.PolarsError), morselflow.Config(morsel_rows=2, threads=1):
            failing.sink_parquet(target)
        assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_a_query_can_replace_the_files_that_it_reads(tmp_path):
    target = morselflow.PartitionBy(tmp_path, key="b")
    rows(morselflow).sink_parquet(target)
    morselflow.scan_parquet(tmp_path).with_columns(morselflow.col("k") * 2).sink_parquet(target)
    assert sorted(morselflow.read_parquet(tmp_path)["k"].to_list()) == list(range(0, 18, 2))


def test_many_partitions_keep_few_files_open_and_their_rows_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(partitioned, "GATHERED_BYTES", 1000)
    monkeypatch.setattr(partitioned, "MOST_UNFINISHED", 30)
    open_files = []

    def path_of(file):
        open_files.append(sum(str(tmp_path) in each.path for each in psutil.Process().open_files()))
        return f"{file.partition_keys.item():02}/{file.index_in_partition:03}.parquet"

    frame = morselflow.LazyFrame({"k": range(400)}).with_columns(g=morselflow.col("k") % 40)
    with morselflow.Config(morsel_rows=50):
        frame.sink_parquet(morselflow.PartitionBy(tmp_path, key="g", file_path_provider=path_of))
    assert max(open_files) == 0
    assert 40 < len(files_in(tmp_path)) < 100
    written = [k for file in contents(tmp_path).values() for k in file["k"]]
    assert written == sorted(range(400), key=lambda k: k % 40)


def test_files_are_cut_by_size(tmp_path):
    morselflow.LazyFrame({"k": range(1000)}).sink_ipc(
        morselflow.PartitionBy(tmp_path, approximate_bytes_per_file=2400)
    )
    assert [len(file["k"]) for file in contents(tmp_path, "ipc").values()] == [300, 300, 300, 100]
