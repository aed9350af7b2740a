"""A backlog behind a mean.

Lines priced above the average, by ship mode.
The filter waits for the mean, and until then
every row is kept.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

price = pl.col("l_extendedprice")

query = lineitem.filter(price > price.mean()).group_by("l_shipmode").len()
