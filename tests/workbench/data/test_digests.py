"""Digests tell noise from change, on either engine and however the rows are batched."""

import datetime
import math
from decimal import Decimal

import numpy as np
import polars
import pytest

import morselflow
from planscope.analysis.digests import compare_digests
from planscope.capture.morselflow.arrow_vectors import ArrowVectors
from planscope.capture.tap.digests import files
from planscope.capture.tap.digests.polars_vectors import PolarsVectors
from planscope.capture.tap.digests.sums import Digester
from planscope.recording.digests import Digest

EVERY_TYPE = polars.DataFrame(
    {
        "text": ["a", None, "", "é"],
        "whole": [-1, 2**62, None, 0],
        "flag": [True, None, False, True],
        "real": [math.nan, -0.0, -math.inf, None],
        "tiny": [1e-9, 2e-9, None, 0.0],
        "day": [datetime.date(2024, 1, 1), None, None, datetime.date(1, 1, 1)],
        "at": [datetime.datetime(1960, 1, 1, 12), None, None, None],
        "money": [Decimal("1.50"), None, Decimal("2.00"), Decimal("-1.00")],
        "items": [[1.0, None], [], None, [math.inf, 3.5]],
        "pair": [{"x": 1.0, "y": [["a"], []]}, None, {"x": None, "y": None}, {"x": 2.0, "y": []}],
        "nothing": [None] * 4,
    }
).with_columns(kind=polars.col("text").cast(polars.Categorical))


def digest(*frames):
    digester = Digester(PolarsVectors() if isinstance(frames[0], polars.DataFrame) else ArrowVectors())
    for frame in frames:
        digester.add(frame)
    return Digest.model_validate(digester.fields())


def verdict(a, b):
    return compare_digests(digest(a), digest(b))[0]


def test_both_engines_and_any_batches_give_one_digest():
    whole = digest(EVERY_TYPE)
    on_morselflow = morselflow.from_arrow(EVERY_TYPE.to_arrow())

    for frame in (EVERY_TYPE, on_morselflow):
        assert compare_digests(whole, digest(*(frame[row : row + 1] for row in range(4))))[0] == "same"
    assert verdict(EVERY_TYPE, on_morselflow) == "same"


def test_rows_or_columns_in_another_order_are_the_same_but_for_order():
    assert verdict(EVERY_TYPE, EVERY_TYPE.reverse()) == "reordered"
    assert verdict(EVERY_TYPE, EVERY_TYPE.select(EVERY_TYPE.columns[::-1])) == "reordered"
    assert verdict(EVERY_TYPE[["real"]], EVERY_TYPE[["real"]].reverse()) == "reordered"


@pytest.mark.parametrize("name", [name for name in EVERY_TYPE.columns if name not in ("nothing", "tiny")])
def test_values_that_trade_rows_are_different(name):
    assert verdict(EVERY_TYPE, EVERY_TYPE.with_columns(polars.col(name).gather([1, 0, 2, 3]))) == "different"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ([None, 1.0], [math.nan, 1.0]),
        ([math.inf], [-math.inf]),
        ([1.0], [1.00000001]),
        ([1e-12], [2e-12]),
        ([1.0, 3.0], [2.0, 2.0]),
        ([1.0, 4.0], [2.0, 2.0]),
        ([1, 1, 2], [1, 2, 2]),
        (["", "a"], [None, "a"]),
        ([[1.0, 2.0]], [[2.0, 1.0]]),
        ([[[1], []]], [[[], [1]]]),
        ([{"x": 1.0, "y": 2.0}], [{"x": 2.0, "y": 1.0}]),
    ],
)
def test_a_change_is_different_and_names_its_column(a, b):
    digests = [digest(polars.DataFrame({"one": 1, "value": values})) for values in (a, b)]

    assert compare_digests(*digests) == ("different", "other values in value")


@pytest.mark.parametrize("groups", [3, 100_000])
def test_sums_in_another_order_are_the_same_and_one_cent_is_not(groups):
    rng = np.random.default_rng(groups)
    keys, cents = rng.integers(groups, size=600_000), rng.integers(-5_000, 10_000, size=600_000) / 100
    order = rng.permutation(len(keys))
    sums = np.bincount(keys, cents), np.bincount(keys[order], cents[order])
    a, b = (polars.DataFrame({"key": np.arange(groups), "total": total}) for total in sums)

    assert (sums[0] != sums[1]).any()
    assert verdict(a, b) == "same"
    assert verdict(a, b.with_columns(polars.col("total") + (polars.col("key") == 2) / 100)) == "different"


def test_the_noise_of_one_total_on_many_alike_rows_is_not_a_change():
    a, b = (polars.DataFrame({"total": np.full(200_000, total)}) for total in (1e6, 1e6 * (1 + 1e-12)))

    assert verdict(a, b) == "same"


def test_a_change_of_shape_is_spelt_out():
    a, b = polars.DataFrame({"n": [1], "old": 1}), polars.DataFrame({"n": [1.0, 2.0], "new": 1})

    assert compare_digests(digest(a), digest(b))[1] == (
        "1 row, then 2; old went; new came; n was Int64, then Float64"
    )


@pytest.mark.parametrize("pl", [morselflow, polars])
@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("parquet", {}),
        ("ipc", {}),
        ("ndjson", {}),
        ("csv", {}),
        ("csv", {"include_header": False, "separator": ";", "line_terminator": "\r\n"}),
    ],
)
def test_a_file_is_read_back_whole_in_small_pieces(pl, format, options, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 40)
    monkeypatch.setattr(files, "_FIRST_ROWS", 2)
    rows = pl.DataFrame({"text": ['a "b"\n;,c', "d", None, "e\n\n"] * 2, "x": [0.1, None, 1e300, -2.0] * 2})
    file, vectors = tmp_path / f"out.{format}", PolarsVectors() if pl is polars else ArrowVectors()
    getattr(rows.lazy(), f"sink_{format}")(file, **options)

    sink = files.Sink(format, str(file), rows.lazy().collect_schema, options)
    read_back = Digest.model_validate(files.digest_of_files(pl, vectors, sink, [file]))

    assert compare_digests(read_back, digest(rows))[0] == "same"
