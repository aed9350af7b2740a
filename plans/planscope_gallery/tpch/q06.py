"""Q6: Forecasting revenue change.

What would have been gained in 1994 without
the discounts of 5 to 7% on small quantities.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

query = (
    lineitem.filter(pl.col("l_shipdate").is_between(date(1994, 1, 1), date(1994, 12, 31)))
    # The bounds are written out: in floats, 0.06 + 0.01 is less than 0.07.
    .filter(pl.col("l_discount").is_between(0.05, 0.07))
    .filter(pl.col("l_quantity") < 24)
    .select((pl.col("l_extendedprice") * pl.col("l_discount")).sum().alias("revenue"))
)
