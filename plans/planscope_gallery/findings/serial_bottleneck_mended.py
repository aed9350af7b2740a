"""The same work on every thread.

unique() keeps the same rows. It is a group-
by, so each thread takes a share of the
morsels.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

query = lineitem.unique(["l_partkey", "l_suppkey"], keep="first").select(pl.col("l_quantity").sum())
