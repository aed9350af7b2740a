"""Comparing a result of morselflow's with one of Polars'."""

import polars
from polars.testing import assert_frame_equal


def as_polars(frame):
    return frame if isinstance(frame, polars.DataFrame) else polars.DataFrame(frame.to_arrow())


def assert_same(actual, expected, *, ordered=True):
    """Names, types and values must be equal, floats but for the order of their sums. NaN is not null."""
    actual, expected = as_polars(actual), as_polars(expected)
    assert actual.schema == expected.schema
    if not ordered and actual.width:
        actual, expected = _in_one_order(actual), _in_one_order(expected)
    tolerance = 1e-5 if polars.Float32 in expected.dtypes else 1e-9
    assert_frame_equal(actual, expected, rel_tol=tolerance, abs_tol=1e-9)


def _in_one_order(frame):
    """Sort by rounded floats, and by them last, so that their last digits cannot change the order."""
    exact = [polars.col(name) for name, dtype in frame.schema.items() if not dtype.is_float()]
    rough = [
        polars.col(name).round_sig_figs(5).round(6)
        for name, dtype in frame.schema.items()
        if dtype.is_float()
    ]
    return frame.sort(*exact, *rough, *frame.columns)
