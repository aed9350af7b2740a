"""One query on Polars, on the in-memory executor, on the streaming engine, and through the adapter."""

import datetime as dt
import warnings
from decimal import Decimal

import numpy as np
import polars
import pyarrow as pa

import morselflow
from planscope import MorselflowEngine
from tests.support.comparing import assert_same
from tests.support.rules import run_checked

NAN, INF = float("nan"), float("inf")


def _moments(*texts):
    return [None if text is None else dt.datetime.fromisoformat(text) for text in texts]


MOMENTS = _moments(
    "1969-12-31 23:59:59.5",
    "2020-01-31 03:04:05",
    "2020-02-29",
    None,
    "2020-03-29 00:30",
    "2021-01-03",
    "2021-01-03",
)
SAMPLE = pa.table(
    {
        "k": [1, 2, 3, 4, 6, 7, 9],
        "g": ["a", "b", "a", None, "b", "a", None],
        "i": [7, -7, None, 0, 7, 3, None],
        "big": [2**63 - 1, -(2**63), 0, None, 1, -1, 2**53 + 1],
        "i8": pa.array([1, -128, 127, None, 2, 2, 3], pa.int8()),
        "i32": pa.array([1, 2, 0, -5, None, 2**31 - 1, 2], pa.int32()),
        "u8": pa.array([1, 2, 255, 0, None, 2, 3], pa.uint8()),
        "u64": pa.array([1, 2**64 - 1, 0, None, 2, 2, 3], pa.uint64()),
        "x": [None, 1.5, None, None, -2.25, 4.0, 2.5],
        "f": [1.5, NAN, None, -0.0, 0.0, INF, -2.675],
        "f32": pa.array([0.1, 2, None, -3.5, 0, 1e10, 2], pa.float32()),
        "d": pa.array(
            [None if v is None else Decimal(v) for v in ["1.25", "-2.35", None, "0", "9.99", "1.25", "0.05"]],
            pa.decimal128(15, 2),
        ),
        "e": pa.array(map(Decimal, ["0.5005", "3", "1", "-7", "2.5", "0.0001", "99"]), pa.decimal128(10, 4)),
        "b": [True, False, None, True, True, False, None],
        "s": ["héllo Wörld", " 12 ", None, "", "a,b,,c", "ßİ.", "-42"],
        "ts": MOMENTS,
        "t": [None if moment is None else moment.date() for moment in MOMENTS],
        "du": [dt.timedelta(days=1, hours=3), dt.timedelta(seconds=-5), None, *[dt.timedelta(hours=49)] * 4],
        "l": [[1, 2], [], None, [None], [3], [4, 5, 6], [1, 2]],
        "c": pa.array(["y", "x", None, "y", "z", "x", "y"]).dictionary_encode(),
        "n": pa.nulls(7),
    }
)


def evaluated(text, module, frame=None):
    """A query written as text. `lf` is the sample, and each of its columns is a variable."""
    frame = module.from_arrow(SAMPLE).lazy() if frame is None else frame
    scope = {name: module.col(name) for name in SAMPLE.column_names}
    scope |= {
        "pl": module,
        "cs": module.selectors,
        "lf": frame,
        "dt": dt,
        "np": np,
        "D": Decimal,
        "nan": NAN,
        "when": module.when,
        "lit": module.lit,
    }
    scope["other"] = module.LazyFrame(
        {"k": [0, 2, 2, 5, 7], "g": ["a", "b", "b", None, "c"], "y": [1.5, 2.0, None, 4.0, 9.0]}
    )
    scope["of"] = lambda *values, dtype=None: module.lit(module.Series("v", list(values), dtype))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = eval(text, scope)
    return result if isinstance(result, module.LazyFrame) else frame.select(result)


SPILLING = {"memory_limit": 1, "morsel_rows": 2, "threads": 1, "lanes": 2}
"""Every node that can spill does, and works on two rows at a time."""


def assert_engines_agree(query, *, ordered=True, settings=({}, {"morsel_rows": 2, "threads": 2}, SPILLING)):
    """`query` makes a LazyFrame from the module that it is given."""
    expected = query(polars).collect()
    assert_same(query(morselflow).collect(engine="in-memory"), expected, ordered=ordered)
    for each in settings:
        with morselflow.Config(**each):
            result, _, _ = run_checked(query(morselflow))
        assert_same(result, expected, ordered=ordered)
    with morselflow.Config(threads=1):
        assert_same(query(polars).collect(engine=MorselflowEngine()), expected, ordered=ordered)


def cases(text):
    """The queries in a block of text, with ` ; ` or a new line between them. An indented line continues."""
    return [
        case
        for line in text.strip().replace("\n    ", " ").splitlines()
        for case in line.split(" ; ")
        if case
    ]
