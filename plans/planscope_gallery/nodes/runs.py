"""Runs of equal values.

The last run of a morsel may go on in the
next, so rle holds it back.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

status = lineitem.head(1000).select("l_linestatus")

runs = status.select(pl.col("l_linestatus").rle()).unnest("l_linestatus")
count = status.select(runs=pl.col("l_linestatus").rle_id().max() + 1)

query = pl.concat([runs, count], how="horizontal_extend")
