"""Three scans of one file.

The quantity sent by air, rail and ship. Each
total has its own filter, so each gets its
own scan.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

totals = [
    lineitem.filter(pl.col("l_shipmode") == mode).select(pl.col("l_quantity").sum().alias(mode))
    for mode in ("AIR", "RAIL", "SHIP")
]

query = pl.concat(totals, how="horizontal")
