"""The best rows, without a rank.

The same ten orders. A sort with a head holds
only the best rows so far, and they are
numbered afterwards.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = (
    orders.select("o_orderkey", "o_totalprice")
    .sort("o_totalprice", descending=True, maintain_order=True)
    .head(10)
    .with_row_index("rank", offset=1)
    .select("o_orderkey", "o_totalprice", "rank")
)
