"""`planscope.compare` on frames, queries and files."""

import datetime
import math
import random
from collections import Counter
from decimal import Decimal

import polars
import pytest

import morselflow
import planscope

ENGINES = pytest.mark.parametrize("pl", [morselflow, polars])


def frame(**columns):
    return polars.DataFrame(columns, strict=False)


@ENGINES
def test_changed_rows_are_paired_by_key_and_the_rest_are_listed(pl):
    a = pl.LazyFrame({"id": [1, 2, 3, None], "name": ["a", "b", "c", "d"], "total": [1.0, 2.0, 3.0, 4.0]})
    b = pl.DataFrame({"id": [5, None, 2, 1], "name": ["e", "d", "b", "a"], "total": [5.0, None, 2.5, 1.0]})

    found = planscope.compare(a, b, on="id")

    assert not found.same
    assert isinstance(found.changed, pl.DataFrame)
    assert found.changed.to_dicts() == [
        {"id": 2, "total_a": 2.0, "total_b": 2.5},
        {"id": None, "total_a": 4.0, "total_b": None},
    ]
    assert (found.only_a.rows(), found.only_b.rows()) == ([(3, "c", 3.0)], [(5, "e", 5.0)])
    assert "2 rows changed, by id: total in 2." in repr(found)


def test_every_type_is_the_same_on_both_engines_in_any_order():
    a = frame(
        text=["a", None, "", "é"],
        real=[math.nan, -0.0, math.inf, None],
        day=[datetime.date(2024, 1, 1), None, None, datetime.date(1, 1, 1)],
        money=[Decimal("1.50"), None, Decimal("2.00"), Decimal("-1.00")],
        items=[[1.0, None], [], None, [math.nan]],
        pair=[{"x": 1.0, "y": ["a"]}, None, {"x": None, "y": None}, {"x": 2.0, "y": []}],
        nothing=[None] * 4,
    ).with_columns(
        kind=polars.col("text").cast(polars.Categorical),
        level=polars.col("text").cast(polars.Enum(["é", "a", ""])),
    )

    found = planscope.compare(a, morselflow.from_arrow(a.reverse().to_arrow()))

    assert found.same, found
    assert found.rows_moved


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (None, math.nan),
        (math.nan, 0.0),
        (math.inf, -math.inf),
        (math.inf, 1e308),
        (1e308, -1e308),
        (1.0, 1.00000001),
        (1e-12, 2e-12),
        ("", None),
        (2**62, 2**62 + 1),
        ([], None),
        ([None], []),
        ([1.0, 2.0], [2.0, 1.0]),
        ([[1.0], []], [[], [1.0]]),
        ([{"x": 1.0}], [{"x": 1.1}]),
        ({"x": None}, None),
    ],
)
def test_values_that_differ(a, b):
    both = frame(id=[1, 1], value=[a, b])

    found = planscope.compare(both[:1], both[1:], on="id")

    assert (found.same, found.changed_columns) == (False, {"value": 1})


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (0.1 + 0.2, 0.3),
        (0.1 + 0.2 - 0.3, 0.0),
        (1e15, 1e15 + 0.25),
        ([{"x": [0.1 + 0.2]}], [{"x": [0.3]}]),
    ],
)
def test_floats_that_differ_in_their_last_bits_are_equal_unless_asked(a, b):
    both = frame(value=[a, b])

    assert planscope.compare(both[:1], both[1:]).same
    assert not planscope.compare(both[:1], both[1:], tolerance=0).same
    assert "tolerance of 1e-09" in repr(planscope.compare(both[:1], both[1:]))


def test_float32_has_a_wider_tolerance():
    a, b, c = (frame(x=[x]).cast(polars.Float32) for x in (1000.0, 1000.001, 1000.1))

    assert planscope.compare(a, b).same
    assert not planscope.compare(a, c).same


def test_noise_in_one_float_column_does_not_pair_the_wrong_rows():
    a = frame(x=[0.3, 0.1 + 0.2], y=[1.0, 2.0])
    b = frame(x=[0.3, 0.1 + 0.2], y=[2.0, 1.0])

    assert planscope.compare(a, b).same


def test_rows_in_a_crowd_within_the_tolerance_find_their_partners():
    rng = random.Random(1)
    rows = [(1 + rng.random(), 1 + rng.random()) for _ in range(300)]
    moved = [(x * rng.uniform(0.98, 1.02), y * rng.uniform(0.98, 1.02)) for x, y in rows]
    a, b = (polars.DataFrame(each, ["x", "y"], orient="row") for each in (rows, moved[::-1]))

    assert planscope.compare(a, b, tolerance=0.03).same
    assert len(planscope.compare(a, b[1:], tolerance=0.03).only_a) == 1


@pytest.mark.parametrize("seed", range(20))
def test_the_rows_that_differ_are_the_difference_of_the_multisets(seed):
    rng = random.Random(seed)
    schema = {"key": polars.Int64, "text": polars.String, "real": polars.Float64}
    choices = [[1, 2, None], ["a", None], [0.5, 1.5, None]]
    a, b = ([tuple(map(rng.choice, choices)) for _ in range(rng.randrange(25))] for _ in "ab")
    frames = [polars.DataFrame(rows, schema, orient="row") for rows in (a, b)]

    plain, keyed = planscope.compare(*frames), planscope.compare(*frames, on="key")

    extra_a, extra_b = Counter(a) - Counter(b), Counter(b) - Counter(a)
    assert (Counter(plain.only_a.rows()), Counter(plain.only_b.rows())) == (extra_a, extra_b)
    keys_a, keys_b = (Counter(row[0] for row in extra.elements()) for extra in (extra_a, extra_b))
    assert Counter(keyed.changed["key"]) == keys_a & keys_b
    assert Counter(keyed.only_a["key"]) == keys_a - keys_b


def test_columns_that_came_went_or_changed_type_are_named():
    a = frame(id=[1, 2], old=[0, 0], code=["7", "08"], n=[1, 2])
    b = frame(id=[1, 2], code=[7, 8], n=[1.0, 2.0], new=[0, 0])

    found = planscope.compare(a, b, on="id")

    assert (found.columns_only_a, found.columns_only_b) == (["old"], ["new"])
    assert found.changed_types == {"code": ("String", "Int64"), "n": ("Int64", "Float64")}
    assert found.changed.rows() == [(2, "08", 8)]


def test_columns_in_another_order_are_the_same_but_for_order():
    a = frame(x=[1], y=[2])

    assert planscope.compare(a, a.select("y", "x")).verdict == "reordered"


def test_order_counts_when_it_is_asked_for():
    a, b = frame(x=[1, 2, 3]), frame(x=[1, 3, 2])

    assert planscope.compare(a, b).same
    assert planscope.compare(a, b, ordered=True).out_of_order == 1


def test_polars_own_types_are_compared():
    a = frame(big=[1, 2], pair=[[1.0, 2.0], None]).cast(
        {"big": polars.Int128, "pair": polars.Array(polars.Float64, 2)}
    )

    assert planscope.compare(a, a.reverse()).same
    assert len(planscope.compare(a, a.with_columns(polars.col("big") + 1)).only_a) == 2


def test_a_text_file_has_no_types_to_differ_in(tmp_path):
    rows = frame(id=[1, 2], code=["1", "2"], day=[datetime.date(2024, 1, 2), None], x=[1.0, 0.1 + 0.2])
    rows = rows.with_columns(polars.col("id").cast(polars.UInt8), money=polars.lit(Decimal("1.10")))
    rows.write_parquet(tmp_path / "a.parquet")
    rows.write_csv(tmp_path / "b.csv", separator=";")

    assert planscope.compare(tmp_path / "a.parquet", str(tmp_path / "b.csv")).same
    assert not planscope.compare(tmp_path / "b.csv", rows.with_columns(x=2.0)).same


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "idd"}, 'Did you mean "id"'),
        ({"tolerance": -1}, "tolerance"),
        ({"tolerance": math.nan}, "nan"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        planscope.compare(frame(id=[1]), frame(id=[1]), **options)


def test_a_comparison_is_not_taken_for_true():
    with pytest.raises(TypeError, match="same"):
        bool(planscope.compare(frame(id=[1]), frame(id=[2])))


@ENGINES
@pytest.mark.parametrize(
    "after",
    [
        "rows",
        "rows.filter(pl.col('n') > 0).rename({'k': 'key'}).head(9)",
        "rows.select('n')",
        "rows.group_by('n', maintain_order=True).agg(pl.len())",
        "rows.join(rows.select('n'), on='n', maintain_order='left')",
    ],
)
def test_order_counts_where_a_sort_fixes_it_but_not_among_its_ties(pl, after):
    table = pl.LazyFrame({"k": [2, 1, 1, 3], "n": [1, 2, 3, 4]})
    a, tied, other = (
        eval(after, {"pl": pl, "rows": rows})
        for rows in (
            table.sort("k", maintain_order=True),
            pl.LazyFrame({"k": [1, 1, 2, 3], "n": [3, 2, 1, 4]}),
            table.sort("k", descending=True),
        )
    )

    found = planscope.compare(a, tied)

    assert (found.same, found.rows_moved) == (True, True)
    assert planscope.compare(a, other).verdict == "reordered"
    assert planscope.compare(a, other, ordered=False).same


@ENGINES
def test_a_step_that_drops_the_order_frees_it(pl):
    rows = pl.LazyFrame({"k": [1, 2, 3]})

    assert planscope.compare(rows.sort("k").unique(), rows.reverse()).same


def test_sql_fixes_the_order_with_order_by():
    a, b = (morselflow.sql(f"select n from (values (1, 9), (2, 8)) t(n, k) order by {key}") for key in "nk")

    assert planscope.compare(a, b).verdict == "reordered"


@ENGINES
def test_a_sink_is_compared_by_its_rows_and_writes_nothing(pl, tmp_path):
    a, b = (pl.LazyFrame({"n": [n]}).sink_csv(tmp_path / "out.csv", lazy=True) for n in (1, 2))

    assert planscope.compare(a, b).only_b.rows() == [(2,)]
    assert not list(tmp_path.iterdir())
