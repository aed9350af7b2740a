"""Q7: Volume shipping.

The value of the goods shipped between France
and Germany, in each direction, in 1995 and
1996.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

nation = pl.scan_parquet(tpch_path("nation"))
supplier = pl.scan_parquet(tpch_path("supplier"))
customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))

pair = nation.filter(pl.col("n_name").is_in(["FRANCE", "GERMANY"]))
sellers = supplier.join(pair, left_on="s_nationkey", right_on="n_nationkey").select(
    "s_suppkey", pl.col("n_name").alias("supp_nation")
)
purchases = (
    customer.join(pair, left_on="c_nationkey", right_on="n_nationkey")
    .join(orders, left_on="c_custkey", right_on="o_custkey")
    .select("o_orderkey", pl.col("n_name").alias("cust_nation"))
)

query = (
    lineitem.filter(pl.col("l_shipdate").is_between(date(1995, 1, 1), date(1996, 12, 31)))
    .join(sellers, left_on="l_suppkey", right_on="s_suppkey")
    .join(purchases, left_on="l_orderkey", right_on="o_orderkey")
    .filter(pl.col("supp_nation") != pl.col("cust_nation"))
    .with_columns(pl.col("l_shipdate").dt.year().alias("l_year"))
    .group_by("supp_nation", "cust_nation", "l_year")
    .agg((pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).sum().alias("revenue"))
    .sort("supp_nation", "cust_nation", "l_year")
)
