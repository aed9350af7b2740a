"""Q10: Returned item reporting.

The twenty customers whose returns, from
orders of the last quarter of 1993, lost the
most revenue.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))
nation = pl.scan_parquet(tpch_path("nation"))

in_quarter = orders.filter(pl.col("o_orderdate").is_between(date(1993, 10, 1), date(1993, 12, 31)))
returned = lineitem.filter(pl.col("l_returnflag") == "R")

query = (
    customer.join(in_quarter, left_on="c_custkey", right_on="o_custkey")
    .join(returned, left_on="o_orderkey", right_on="l_orderkey")
    .join(nation, left_on="c_nationkey", right_on="n_nationkey")
    .group_by("c_custkey", "c_name", "c_acctbal", "c_phone", "n_name", "c_address", "c_comment")
    .agg((pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).sum().alias("revenue"))
    .select("c_custkey", "c_name", "revenue", "c_acctbal", "n_name", "c_address", "c_phone", "c_comment")
    .sort("revenue", "c_custkey", descending=[True, False])
    .head(20)
)
