"""A rank that falls back.

The ten most valuable orders. A rank needs
the whole column, so every order is held to
keep ten.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = (
    orders.select("o_orderkey", "o_totalprice")
    .with_columns(rank=pl.col("o_totalprice").rank("ordinal", descending=True))
    .filter(pl.col("rank") <= 10)
    .sort("rank")
)
