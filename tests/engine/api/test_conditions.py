"""A filter narrows its rows term by term, and must keep just those for which the whole condition is true."""

import datetime as dt
import math
import operator
import random
from decimal import Decimal
from functools import reduce

import pyarrow as pa
import pytest

import morselflow as pl
from morselflow.exceptions import InvalidOperationError

VALUES = {
    "long": (pa.int64(), [-(2**63), -1, 0, 1, 2, 3, 2**63 - 1]),
    "short": (pa.int32(), [-(2**31), -1, 0, 1, 2**31 - 1]),
    "float": (pa.float64(), [-math.inf, -1.5, -0.0, 0.0, 5e-324, 1.7976931348623157e308, math.inf, math.nan]),
    "money": (pa.decimal128(9, 2), [Decimal(text) for text in ("-0.01", "0.00", "0.01", "7.50")]),
    "day": (pa.date32(), [dt.date(1969, 12, 31), dt.date(1970, 1, 1), dt.date(2024, 2, 29)]),
    "moment": (pa.timestamp("us"), [dt.datetime(1960, 1, 1), dt.datetime(2024, 2, 29, 1, 2, 3, 4)]),
    "text": (pa.large_string(), ["", "a", "a longer text"]),
    "coded": (pa.large_string(), ["x", "y", "z"]),
}
NUMBERS = [
    0,
    7,
    2**40,
    0.01,
    0.015,
    -1.0,
    1e300,
    math.nan,
    Decimal("0.005"),
    Decimal("7.500"),
    Decimal("-1e30"),
]
OF_OTHER_TYPES = {"short": NUMBERS, "money": NUMBERS}
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def table(generator):
    nulls = generator.choice([[], [None]])
    columns = {
        name: pa.array(generator.choices(values + nulls, k=403), dtype)
        for name, (dtype, values) in VALUES.items()
    }
    return pa.table(columns | {"coded": columns["coded"].dictionary_encode(), "id": range(403)})[3:]


def term(generator):
    name = generator.choice(list(VALUES))

    def comparison():
        sides = [pl.col(name), pl.lit(generator.choice(VALUES[name][1] + OF_OTHER_TYPES.get(name, [])))]
        return generator.choice(COMPARISONS)(*generator.sample(sides, 2))

    def branch():
        return reduce(operator.and_, [comparison() for _ in range(generator.randint(1, 2))])

    return reduce(operator.or_, [branch() for _ in range(generator.choice([1, 1, 2, 3]))])


@pytest.mark.parametrize("seed", range(10))
def test_a_filter_keeps_the_rows_where_its_condition_is_true(seed):
    generator = random.Random(seed)
    frame = pl.LazyFrame(table(generator))
    for _ in range(40):
        condition = reduce(operator.and_, [term(generator) for _ in range(generator.randint(1, 3))])
        flags = frame.select("id", flag=condition).collect().rows()
        assert frame.filter(condition).collect()["id"].to_list() == [id for id, flag in flags if flag], (
            condition
        )


def test_a_term_that_fails_is_not_hidden_by_another():
    query = pl.LazyFrame({"n": [1, 500]}).filter((pl.col("n") < 5) & (pl.col("n").cast(pl.Int8) > 0))
    with pl.Config(disabled_rules=["predicate_pushdown"]), pytest.raises(InvalidOperationError, match="500"):
        query.collect()
