"""Stopping early.

Five lines that were sent by air. Once the
slice has them it is done, and that travels
upstream and stops the scan.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

query = lineitem.filter(pl.col("l_shipmode") == "AIR").select("l_orderkey", "l_shipdate").head(5)
