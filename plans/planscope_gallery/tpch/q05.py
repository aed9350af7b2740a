"""Q5: Local supplier volume.

For each nation in Asia, the revenue in 1994
from customers who bought from a supplier of
their own nation.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

region = pl.scan_parquet(tpch_path("region"))
nation = pl.scan_parquet(tpch_path("nation"))
customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))
supplier = pl.scan_parquet(tpch_path("supplier"))

in_1994 = orders.filter(pl.col("o_orderdate").is_between(date(1994, 1, 1), date(1994, 12, 31)))

query = (
    region.filter(pl.col("r_name") == "ASIA")
    .join(nation, left_on="r_regionkey", right_on="n_regionkey")
    .join(customer, left_on="n_nationkey", right_on="c_nationkey")
    .join(in_1994, left_on="c_custkey", right_on="o_custkey")
    .join(lineitem, left_on="o_orderkey", right_on="l_orderkey")
    .join(supplier, left_on=["l_suppkey", "n_nationkey"], right_on=["s_suppkey", "s_nationkey"])
    .group_by("n_name")
    .agg((pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).sum().alias("revenue"))
    .sort("revenue", "n_name", descending=[True, False])
)
