"""One pipeline.

The net price of each line of 50 items.
Nothing here needs its whole input, so every
morsel goes from the scan to the sink in a
single phase.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

query = lineitem.filter(pl.col("l_quantity") == 50).select(
    "l_orderkey",
    (pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).alias("net_price"),
)
