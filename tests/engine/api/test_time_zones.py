"""Calendar arithmetic around the days on which a zone's clock changes."""

import numpy as np
import pyarrow as pa
import pytest

from tests.support.differential import assert_engines_agree, cases, evaluated

# In 2018 Oslo's clock changed at 02:00 or 03:00, and Sao Paulo's at midnight.
STARTS = np.array(["2018-02-16", "2018-03-23", "2018-10-26", "2018-11-02"], "datetime64[ms]")
MOMENTS = (STARTS[:, None] + np.arange(64) * np.timedelta64(90, "m")).ravel()

QUERIES = """
ts.dt.truncate("2h") ; ts.dt.truncate("7h") ; ts.dt.truncate("1d") ; ts.dt.round("1h") ; ts.dt.round("1d")
ts.dt.offset_by("1d") ; ts.dt.offset_by("-1d2h") ; ts.dt.offset_by("7mo") ; ts.dt.days_in_month()
k.rolling_sum_by("ts", "1d") ; lf.rolling("ts", period="1d2h", closed="left").agg(k.sum())
"""


@pytest.mark.parametrize("zone", ["Europe/Oslo", "America/Sao_Paulo"])
@pytest.mark.parametrize("text", cases(QUERIES))
def test_it_agrees_with_polars(text, zone):
    table = pa.table({"ts": pa.array(MOMENTS, pa.timestamp("ms", zone)), "k": range(len(MOMENTS))})
    assert_engines_agree(
        lambda module: evaluated(text, module, module.from_arrow(table).lazy()),
        settings=[{"morsel_rows": 100}],
    )
