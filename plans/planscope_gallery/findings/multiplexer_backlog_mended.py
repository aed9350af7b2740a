"""The mean in a pass of its own.

One scan finds the mean, and a second streams
past it. The prices are read twice, and
nothing is kept.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

price = pl.col("l_extendedprice")
average = lineitem.select(average=price.mean())

query = lineitem.join(average, how="cross").filter(price > pl.col("average")).group_by("l_shipmode").len()
