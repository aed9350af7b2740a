"""Looking along a column.

A shift, a running total and a rolling mean
each carry a little from one morsel to the
next. A zip sets them beside the rows again.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

daily = (
    orders.group_by("o_orderdate")
    .agg(sales=pl.col("o_totalprice").sum().cast(pl.Float64))
    .sort("o_orderdate")
)

query = daily.with_columns(
    day_before=pl.col("sales").shift(),
    so_far=pl.col("sales").cum_sum(),
    weekly_mean=pl.col("sales").rolling_mean(7),
)
