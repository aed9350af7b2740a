"""Statistics skip row groups, and never a row that matches."""

import datetime as dt
import math
import operator
import random
from decimal import Decimal

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
from tests.support.scans import scanned

DAY = dt.datetime(2024, 1, 1)
COLUMNS = {
    "int": (pa.int32(), [-5, 0, 3, 2**31 - 1]),
    "unsigned": (pa.uint64(), [0, 7, 2**63, 2**64 - 1]),
    "float": (pa.float64(), [-math.inf, -0.0, 0.0, 1.5, math.inf, math.nan]),
    "single": (pa.float32(), [-1.0, 0.1, 0.5, math.nan]),
    "money": (pa.decimal128(20, 2), [Decimal("-1.25"), Decimal("0.00"), Decimal("300.10")]),
    "price": (pa.decimal128(9, 2), [Decimal("-1.25"), Decimal("0.05"), Decimal("300.10")]),
    "text": (pa.string(), ["", "a", "z" * 100, "z" * 63 + "é" * 9, "é"]),
    "day": (pa.date32(), [dt.date(1960, 1, 1), DAY.date(), dt.date(2030, 1, 1)]),
    "moment": (pa.timestamp("ms"), [dt.datetime(1960, 1, 1), DAY, DAY + dt.timedelta(milliseconds=1)]),
    "clock": (pa.time64("us"), [dt.time(0), dt.time(12, 30)]),
    "flag": (pa.bool_(), [False, True]),
}
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def condition(rng, depth):
    if depth and rng.random() < 0.6:
        one, other = condition(rng, depth - 1), condition(rng, depth - 1)
        return rng.choice([one & other, one | other, ~one, ~(one | other)])
    name = rng.choice(list(COLUMNS))
    column, values, compare = pl.col(name), COLUMNS[name][1], rng.choice(COMPARISONS)
    value = rng.choice(values)
    across = [compare(pl.col("int"), 2.5), compare(pl.col("day"), DAY), compare(pl.col("money"), 0)]
    others = [column.is_null(), column.is_not_null(), pl.col("flag"), column.eq_missing(value), *across]
    if name != "unsigned":
        others += [column.is_in([value]), column.is_in([value, None], nulls_equal=True)]
    return rng.choice([compare(column, value), compare(pl.lit(value), column), rng.choice(others)])


@pytest.mark.parametrize("writer", ["pyarrow", "polars", "duckdb"])
def test_random_filters_keep_the_same_rows_with_and_without_statistics(tmp_path, writer):
    rng, path = random.Random(writer), tmp_path / "t.parquet"
    repeats = 1024 if writer == "duckdb" else 1  # Its row groups have at least 2,048 rows.
    pairs = {name: rng.choices([*values, None], k=40) for name, (_, values) in COLUMNS.items()}
    table = pa.table({name: pa.array(pairs[name], dtype) for name, (dtype, _) in COLUMNS.items()})
    table = table.append_column("n", pa.array(range(40))).take([n // repeats for n in range(40 * repeats)])
    if writer == "pyarrow":
        pq.write_table(table, path, row_group_size=2)
    elif writer == "polars":
        polars.DataFrame(table).write_parquet(path, row_group_size=2)
    else:
        duckdb.from_arrow(table).write_parquet(str(path), row_group_size=2048)
    whole, skipped = pl.read_parquet(path).gather_every(repeats).lazy(), 0
    for _ in range(80):
        chosen = condition(rng, 2)
        rows, scan = scanned(pl.scan_parquet(path).filter(chosen).select("n").unique(maintain_order=True))
        assert rows == whole.filter(chosen).select("n").collect(engine="in-memory").rows(), chosen
        skipped += scan.compute.report.scan.groups.skipped
    assert skipped > 200


@pytest.mark.parametrize("name", COLUMNS)
def test_each_type_skips(tmp_path, name):
    dtype, values = COLUMNS[name]
    first, other = values[0], values[-2 if name in ("float", "single") else -1]
    pq.write_table(pa.table({name: pa.array([first, other, None], dtype)}), tmp_path / "t", row_group_size=1)
    for use_statistics, read in ((True, 1), (False, 3)):
        query = pl.scan_parquet(tmp_path / "t", use_statistics=use_statistics).filter(pl.col(name) == first)
        rows, scan = scanned(query)
        assert (rows, scan.compute.report.scan.groups.read) == ([(first,)], read)


def test_a_file_without_statistics_is_read_whole(tmp_path):
    pq.write_table(pa.table({"n": [1, None]}), tmp_path / "t", row_group_size=1, write_statistics=False)
    rows, scan = scanned(pl.scan_parquet(tmp_path / "t").filter(pl.col("n").is_null()))
    assert (rows, scan.compute.report.scan.groups.read) == ([(None,)], 2)
