"""Three totals from one scan.

With the conditions inside the aggregates,
one pass gives all three.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))

query = lineitem.select(
    pl.col("l_quantity").filter(pl.col("l_shipmode") == mode).sum().alias(mode)
    for mode in ("AIR", "RAIL", "SHIP")
)
