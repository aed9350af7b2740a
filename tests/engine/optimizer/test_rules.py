"""Each rule, as a query and the plan that it must give with only that rule on."""

import textwrap

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
from morselflow.optimizer import RULE_NAMES
from tests.support.comparing import assert_same

x, y, k, j, z = map(pl.col, "xykjz")

CASES = [
    ("constant_folding", lambda a, b: a.filter(x > pl.lit(2, pl.Int64) * 3, True).filter(pl.lit(1) < 2), """
        FILTER (col("x") > 6)
          SCAN a.parquet; project: 3 of 3 columns"""),
    ("row_index_pushdown", lambda a, b: a.with_row_index("i", 1), """
        SCAN a.parquet; row index: i, from 1; project: 3 of 3 columns"""),
    ("share_subplans", lambda a, b: pl.concat([a.sort("x"), a.sort("x")]), """
        UNION
          SORT (shared #1) by: x
            SCAN a.parquet; project: 3 of 3 columns
          SORT (shared #1, as above)"""),
    ("factor_or", lambda a, b: a.filter(((x > 1) & (k == 1)) | ((y > 2) & (x > 1))), """
        FILTER (col("x") > 1); ((col("k") == 1) | (col("y") > 2))
          SCAN a.parquet; project: 3 of 3 columns"""),
    ("predicate_pushdown", lambda a, b: a.join(b, left_on="k", right_on="j").filter(k > 1, z < 5, x < z), """
        FILTER (col("x") < col("z"))
          JOIN on: k = j; how: inner
            SCAN a.parquet; filter: (col("k") > 1); project: 3 of 3 columns
            SCAN b.parquet; filter: (col("j") > 1); filter: (col("z") < 5); project: 2 of 2 columns"""),
    ("predicate_pushdown", lambda a, b: a.head(3).rename({"x": "z"}).filter(z > 1, y.cast(pl.Int8) > 1), """
        FILTER (col("y").cast(Int8) > 1)
          SELECT k, y; z = col("x")
            FILTER (col("x") > 1)
              SLICE offset: 0; length: 3
                SCAN a.parquet; project: 3 of 3 columns"""),
    ("cross_join_to_join", lambda a, b: a.join(b, how="cross").filter(j == k, x < z), """
        FILTER (col("x") < col("z"))
          JOIN on: k = j; how: inner
            SCAN a.parquet; project: 3 of 3 columns
            SCAN b.parquet; project: 2 of 2 columns"""),
    ("cross_join_to_join", lambda a, b: a.join_where(b, x >= j, x < z), """
        RANGE-JOIN on: x >= j, x < z; how: inner
          SCAN a.parquet; project: 3 of 3 columns
          SCAN b.parquet; project: 2 of 2 columns"""),
    ("slice_pushdown", lambda a, b: a.slice(1).with_columns(x + 1).slice(2, 3), """
        WITH-COLUMNS x = (col("x") + 1)
          SCAN a.parquet; slice: offset 3, length 3; project: 3 of 3 columns"""),
    ("top_k", lambda a, b: a.sort("x").slice(1, 2), """
        SLICE offset: 1; length: 2
          SORT by: x; k: 3
            SCAN a.parquet; project: 3 of 3 columns"""),
    ("common_subexpressions", lambda a, b: a.select((x * y).sum(), z=(x * y).shift()), """
        SELECT x = col("_common_1").sum(); z = col("_common_1").shift(1)
          WITH-COLUMNS _common_1 = (col("x") * col("y"))
            SCAN a.parquet; project: 3 of 3 columns"""),
    ("projection_pushdown",
     lambda a, b: a.with_columns(w=y * 2).join(b, left_on="k", right_on="j").select("x"), """
        JOIN on: k = j; how: inner
          SCAN a.parquet; project: 2 of 3 columns
          SCAN b.parquet; project: 1 of 2 columns"""),
]  # fmt: skip


@pytest.fixture
def scans(tmp_path):
    pq.write_table(
        pa.table({"k": [1, 2, 3] * 3, "x": range(9), "y": range(9, 0, -1)}),
        tmp_path / "a.parquet",
        row_group_size=2,
    )
    pq.write_table(pa.table({"j": [2, 3, 4], "z": [4, 9, 6]}), tmp_path / "b.parquet")
    return pl.scan_parquet(tmp_path / "a.parquet"), pl.scan_parquet(tmp_path / "b.parquet")


@pytest.mark.parametrize(("rule", "make", "expected"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_changes_the_plan_and_not_the_result(rule, make, expected, scans):
    query = make(*scans)
    with pl.Config(disabled_rules=set(RULE_NAMES) - {rule}):
        plan, result = query.explain(), query.collect()
    assert textwrap.dedent(plan.removeprefix("SINK\n")) == textwrap.dedent(expected).strip()
    with pl.Config(disabled_rules=RULE_NAMES):
        assert query.explain() == query.explain(optimized=False) != plan
        assert_same(result, query.collect(), ordered=False)
    assert result.height > 0


def test_every_rule_has_a_case():
    assert {rule for rule, *_ in CASES} == set(RULE_NAMES) - {"join_filters"}  # It has a file of its own.
