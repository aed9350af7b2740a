"""Q12: Shipping modes and order priority.

Of the lines sent in time by mail or ship that
arrived late in 1994, how many belonged to
urgent orders and how many did not.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))

urgent = pl.col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])

query = (
    lineitem.filter(
        pl.col("l_shipmode").is_in(["MAIL", "SHIP"])
        & (pl.col("l_shipdate") < pl.col("l_commitdate"))
        & (pl.col("l_commitdate") < pl.col("l_receiptdate"))
        & pl.col("l_receiptdate").is_between(date(1994, 1, 1), date(1994, 12, 31))
    )
    .join(orders, left_on="l_orderkey", right_on="o_orderkey")
    .group_by("l_shipmode")
    .agg(
        pl.when(urgent).then(1).otherwise(0).sum().alias("high_line_count"),
        pl.when(urgent).then(0).otherwise(1).sum().alias("low_line_count"),
    )
    .sort("l_shipmode")
)
