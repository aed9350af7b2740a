"""Q8: National market share.

Brazil's share of the American market for
economy anodized steel, in 1995 and 1996.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

part = pl.scan_parquet(tpch_path("part"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))
orders = pl.scan_parquet(tpch_path("orders"))
customer = pl.scan_parquet(tpch_path("customer"))
supplier = pl.scan_parquet(tpch_path("supplier"))
nation = pl.scan_parquet(tpch_path("nation"))
region = pl.scan_parquet(tpch_path("region"))

american_customers = (
    region.filter(pl.col("r_name") == "AMERICA")
    .join(nation, left_on="r_regionkey", right_on="n_regionkey")
    .join(customer, left_on="n_nationkey", right_on="c_nationkey")
    .select("c_custkey")
)
in_period = orders.filter(pl.col("o_orderdate").is_between(date(1995, 1, 1), date(1996, 12, 31)))

from_brazil = pl.col("volume").filter(pl.col("n_name") == "BRAZIL").sum()
from_anywhere = pl.col("volume").sum()

query = (
    part.filter(pl.col("p_type") == "ECONOMY ANODIZED STEEL")
    .join(lineitem, left_on="p_partkey", right_on="l_partkey")
    .join(in_period, left_on="l_orderkey", right_on="o_orderkey")
    .join(american_customers, left_on="o_custkey", right_on="c_custkey")
    .join(supplier, left_on="l_suppkey", right_on="s_suppkey")
    .join(nation, left_on="s_nationkey", right_on="n_nationkey")
    .with_columns(
        pl.col("o_orderdate").dt.year().alias("o_year"),
        (pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).alias("volume"),
    )
    .group_by("o_year")
    # A quotient of two decimals would be rounded to their two places.
    .agg((from_brazil.cast(pl.Float64) / from_anywhere.cast(pl.Float64)).alias("mkt_share"))
    .sort("o_year")
)
