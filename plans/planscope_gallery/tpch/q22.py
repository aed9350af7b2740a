"""Q22: Global sales opportunity.

In seven countries, the customers who have
never ordered although their balance is above
the average.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))

in_countries = customer.with_columns(pl.col("c_phone").str.slice(0, 2).alias("cntrycode")).filter(
    pl.col("cntrycode").is_in(["13", "31", "23", "29", "30", "18", "17"])
)
average = in_countries.filter(pl.col("c_acctbal") > 0).select(pl.col("c_acctbal").mean().alias("average"))

query = (
    in_countries.join(average, how="cross")
    .filter(pl.col("c_acctbal") > pl.col("average"))
    .join(orders, left_on="c_custkey", right_on="o_custkey", how="anti")
    .group_by("cntrycode")
    .agg(pl.len().alias("numcust"), pl.col("c_acctbal").sum().alias("totacctbal"))
    .sort("cntrycode")
)
