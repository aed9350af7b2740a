"""Q9: Product type profit measure.

The profit on green parts, by the supplier's
nation and the year of the order.
"""

import morselflow as pl
from planscope_gallery import tpch_path

part = pl.scan_parquet(tpch_path("part"))
partsupp = pl.scan_parquet(tpch_path("partsupp"))
supplier = pl.scan_parquet(tpch_path("supplier"))
nation = pl.scan_parquet(tpch_path("nation"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))
orders = pl.scan_parquet(tpch_path("orders"))

income = pl.col("l_extendedprice") * (1 - pl.col("l_discount"))
cost = pl.col("ps_supplycost") * pl.col("l_quantity")

query = (
    part.filter(pl.col("p_name").str.contains("green"))
    .join(partsupp, left_on="p_partkey", right_on="ps_partkey")
    .join(supplier, left_on="ps_suppkey", right_on="s_suppkey")
    .join(nation, left_on="s_nationkey", right_on="n_nationkey")
    .join(lineitem, left_on=["p_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
    .join(orders, left_on="l_orderkey", right_on="o_orderkey")
    .select(
        pl.col("n_name").alias("nation"),
        pl.col("o_orderdate").dt.year().alias("o_year"),
        (income - cost).alias("amount"),
    )
    .group_by("nation", "o_year")
    .agg(pl.col("amount").sum().alias("sum_profit"))
    .sort("nation", "o_year", descending=[False, True])
)
