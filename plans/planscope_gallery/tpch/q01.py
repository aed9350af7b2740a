"""Q1: Pricing summary report.

Totals and averages of everything shipped up
to 90 days before 1 December 1998, by return
flag and line status.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

discounted = pl.col("l_extendedprice") * (1 - pl.col("l_discount"))

query = (
    lineitem.filter(pl.col("l_shipdate") <= date(1998, 9, 2))
    .group_by("l_returnflag", "l_linestatus")
    .agg(
        pl.col("l_quantity").sum().alias("sum_qty"),
        pl.col("l_extendedprice").sum().alias("sum_base_price"),
        discounted.sum().alias("sum_disc_price"),
        (discounted * (1 + pl.col("l_tax"))).sum().alias("sum_charge"),
        pl.col("l_quantity").mean().alias("avg_qty"),
        pl.col("l_extendedprice").mean().alias("avg_price"),
        pl.col("l_discount").mean().alias("avg_disc"),
        pl.len().alias("count_order"),
    )
    .sort("l_returnflag", "l_linestatus")
)
