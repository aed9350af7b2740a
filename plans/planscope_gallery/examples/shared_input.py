"""One input, two readers.

The orders worth over three times the average.
The average needs every row before the filter
can pass one, so a multiplexer keeps the rows
in the meantime.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = orders.select("o_orderkey", "o_totalprice").filter(
    pl.col("o_totalprice") > 3 * pl.col("o_totalprice").mean()
)
