"""A join that lacks a key.

What the goods cost, by ship mode. A part has
four suppliers, so joining on the part alone
counts every line four times.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))
partsupp = pl.scan_parquet(tpch_path("partsupp"))

query = (
    lineitem.join(partsupp, left_on="l_partkey", right_on="ps_partkey")
    .group_by("l_shipmode")
    .agg(cost=(pl.col("l_quantity") * pl.col("ps_supplycost")).sum())
)
