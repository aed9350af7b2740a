"""A join on inequalities.

The optimizer turns a filter over a cross join
into a range join, which makes only the pairs
that match.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))

bands = pl.LazyFrame(
    {"band": ["owing", "low", "high"], "least": [-1000.0, 0.0, 5000.0], "limit": [0.0, 5000.0, 10000.0]}
)
balances = customer.select(balance=pl.col("c_acctbal").cast(pl.Float64))

query = (
    bands.join_where(balances, pl.col("least") <= pl.col("balance"), pl.col("balance") < pl.col("limit"))
    .group_by("band")
    .len()
    .sort("band")
)
