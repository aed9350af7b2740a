"""The three fallbacks.

A rank needs its whole column, a checked join
both its sides, and a median all the rows of a
group. The rest still streams.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
nation = pl.scan_parquet(tpch_path("nation"))

query = (
    customer.join(nation, left_on="c_nationkey", right_on="n_nationkey", validate="m:1")
    .group_by("n_name")
    .agg(balance=pl.col("c_acctbal").median())
    .with_columns(place=pl.col("balance").rank("min"))
    .sort("place", "n_name")
)
