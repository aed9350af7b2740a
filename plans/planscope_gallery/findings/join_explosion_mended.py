"""The join with its whole key.

With the supplier in the key too, each line
finds its one cost. The answer changes: it is
now right.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))
partsupp = pl.scan_parquet(tpch_path("partsupp"))

query = (
    lineitem.join(partsupp, left_on=["l_partkey", "l_suppkey"], right_on=["ps_partkey", "ps_suppkey"])
    .group_by("l_shipmode")
    .agg(cost=(pl.col("l_quantity") * pl.col("ps_supplycost")).sum())
)
