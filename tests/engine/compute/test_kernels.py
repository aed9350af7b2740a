"""The kernels against plain Python, on sliced arrays, with bounds checks on."""

import operator
from decimal import Decimal
from fractions import Fraction
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st

import morselflow as pl
from morselflow import types
from morselflow.compute import comparison
from morselflow.compute.aggregation import accumulators
from morselflow.compute.hashing import keys
from morselflow.compute.hashing.grouping import Groups, group_rows
from morselflow.compute.joins.join_table import JoinTable
from morselflow.compute.numbers import decimals
from morselflow.compute.order.sorting import Direction, first_sorted_rows, sorted_rows
from morselflow.exceptions import ComputeError

WIDE = pa.decimal128(38, 2)
UNITS = st.integers(-300, 300) | st.integers(-(2**64), 2**64) | st.integers(-(10**37), 10**37)
VALUES = {
    pa.int64(): st.sampled_from([0, 1, -1, 5000, 2**40, 2**63 - 1, -(2**63)]),
    pa.uint64(): st.sampled_from([0, 1, 2**63, 2**64 - 1]),
    pa.int8(): st.sampled_from([-128, 0, 127]),
    pa.bool_(): st.booleans(),
    pa.large_list(pa.int64()): st.sampled_from([[], [0], [0, 0], [-1], [256], [1, 2]]),
    pa.float64(): st.sampled_from([0.0, -0.0, 1.5, -1.5, float("nan"), -float("nan"), float("inf")]),
    pa.large_string(): st.sampled_from(["", "a", "a\0", "é", "12345678", "123456789", "12345678" * 2 + "x"]),
    pa.decimal128(9, 2): st.sampled_from(["0", "1.25", "-1.25"]).map(Decimal),
    WIDE: st.sampled_from([0, 1, -1, 2**64, 2**64 + 1, -(2**70)]).map(lambda units: Decimal(f"{units}e-2")),
}
KEY_TYPES = st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=3)


@st.composite
def columns(draw, dtypes):
    height, skipped = draw(st.integers(0, 30)), draw(st.integers(0, 9))
    made = []
    for dtype in dtypes:
        values = draw(
            st.lists(st.none() | VALUES[dtype], min_size=height + skipped, max_size=height + skipped)
        )
        array = pa.array(values, dtype)
        made.append(
            (array.dictionary_encode() if dtype == types.STRING and draw(st.booleans()) else array)[skipped:]
        )
    return made


def rows_of(arrays):
    """Rows whose values are equal, and ordered, as keys are."""

    def key(value):
        value = tuple(value) if isinstance(value, list) else value
        return None if value is None else (1, 0) if value != value else (0, value)

    return [tuple(map(key, row)) for row in zip(*(array.to_pylist() for array in arrays), strict=True)]


def test_bounds_are_checked_in_tests():
    with pytest.raises(IndexError):
        Groups(np.array([7], np.uint32), 2).sizes()


@given(KEY_TYPES.flatmap(columns))
def test_groups_are_numbered_by_first_appearance(arrays):
    rows, numbers = rows_of(arrays), {}
    groups, first_rows = group_rows(arrays)
    assert groups.ids.tolist() == [numbers.setdefault(row, len(numbers)) for row in rows]
    assert first_rows.tolist() == [rows.index(row) for row in numbers]
    hashes = keys.hash_rows(arrays)
    assert (hashes == hashes[first_rows][groups.ids]).all()


@given(
    KEY_TYPES.flatmap(lambda dtypes: st.tuples(columns(dtypes), columns(dtypes))),
    st.booleans(),
    st.integers(1, 9),
)
def test_a_join_table_finds_every_pair_in_order(sides, nulls_equal, batch):
    probe, build = sides
    table = JoinTable(build, nulls_equal=nulls_equal)
    for partition in range(3):
        table.link(partition, 3)
    expected = [
        (i, j)
        for i, probed in enumerate(rows_of(probe))
        for j, built in enumerate(rows_of(build))
        if probed == built and (nulls_equal or None not in probed)
    ]
    batches = [list(zip(*pairs, strict=True)) for pairs in table.matches(probe, batch)]
    assert [pair for pairs in batches for pair in pairs] == expected
    assert all(len(pairs) <= batch for pairs in batches)
    only_keys = JoinTable(build, nulls_equal=nulls_equal, for_pairs=False)
    only_keys.link(0, 1)
    for each in (table, only_keys):
        assert np.flatnonzero(each.contains(probe)).tolist() == sorted({i for i, _ in expected})


@given(
    KEY_TYPES.flatmap(columns),
    st.lists(st.builds(Direction, st.booleans(), st.booleans()), min_size=3, max_size=3),
)
def test_sorting_is_stable_in_every_direction(arrays, directions):
    rows, directions = rows_of(arrays), directions[: len(arrays)]
    expected = list(range(len(rows)))
    for at, (descending, nulls_last, _) in reversed(list(enumerate(directions))):
        nulls = [row for row in expected if rows[row][at] is None]
        rest = sorted(set(expected) - set(nulls), key=expected.index)
        rest.sort(key=lambda row, at=at: rows[row][at], reverse=descending)
        expected = rest + nulls if nulls_last else nulls + rest
    assert sorted_rows(arrays, directions).tolist() == expected
    assert first_sorted_rows(arrays, directions, 2).tolist() == expected[:2]


def wide(units):
    return pa.array([Decimal(f"{count}e-2") for count in [0, *units]], WIDE)[1:]


@given(st.lists(st.tuples(UNITS, UNITS), min_size=1, max_size=4), st.sampled_from("+-*/"))
def test_decimal_arithmetic_is_exact_or_an_error(pairs, symbol):
    left, right = map(wide, zip(*pairs, strict=True))
    assert comparison.less(left, right).to_pylist() == [a < b for a, b in pairs]
    operation = {
        "+": Fraction.__add__,
        "-": Fraction.__sub__,
        "*": Fraction.__mul__,
        "/": Fraction.__truediv__,
    }[symbol]
    exact = [
        round(operation(Fraction(a, 100), Fraction(b, 100)) * 100) for a, b in pairs if b or symbol != "/"
    ]
    if len(exact) < len(pairs) or max(map(abs, exact)) >= 10**38:
        with pytest.raises(ComputeError):
            decimals.arithmetic(symbol, left, right, WIDE)
    else:
        assert decimals.arithmetic(symbol, left, right, WIDE) == wide(exact)


@given(st.lists(UNITS, max_size=8))
def test_decimal_sums_carry_into_the_high_half(units):
    assert accumulators.sums(Groups.single(len(units)), wide(units)) == wide([sum(units)])


def test_a_decimal_sum_that_does_not_fit_is_an_error():
    with pytest.raises(ComputeError, match="38 digits"):
        accumulators.sums(Groups.single(2), wide([9 * 10**37] * 2))


@pytest.mark.parametrize("symbol", ["//", "%"])
@pytest.mark.parametrize("size", [10**3, 10**17, 10**30])
def test_decimals_are_floor_divided_as_fractions_are(symbol, size):
    random = Random(size)

    def column(scale):
        units = [random.choice([-1, 1]) * random.randint(1, size) for _ in range(50)]
        return pa.array([None, *(Decimal(f"{each}e-{scale}") for each in units)], pa.decimal128(38, scale))

    left, right, divide = column(1), column(3), operator.floordiv if symbol == "//" else operator.mod
    result = decimals.arithmetic(symbol, left, right, pa.decimal128(38, 3))
    expected = map(divide, *(map(Fraction, each[1:].to_pylist()) for each in (left, right)))
    assert result.to_pylist() == [None, *expected]


@pytest.mark.parametrize("nulls_equal", [False, True])
@pytest.mark.parametrize("convert", [int, float, str, lambda n: Decimal(n) * 10**25, lambda n: n * 832_040])
def test_a_long_list_is_searched_as_a_short_one_is(convert, nulls_equal):
    values = [None, *map(convert, range(0, 900, 3))]
    column = [None, *map(convert, range(-5, 1000))]
    found = pl.DataFrame({"x": column}).select(pl.col("x").is_in(values, nulls_equal=nulls_equal))
    assert found["x"].to_list() == [nulls_equal or None, *(each in values for each in column[1:])]
