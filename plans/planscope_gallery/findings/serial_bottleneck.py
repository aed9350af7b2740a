"""Most of the work on one thread.

The quantity on the first line of each part
and supplier. Finding firsts means taking the
morsels in order, one at a time.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

is_first = pl.struct("l_partkey", "l_suppkey").is_first_distinct()

query = lineitem.filter(is_first).select(pl.col("l_quantity").sum())
