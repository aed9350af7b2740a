"""Q2: Minimum cost supplier.

For each brass part of size 15, the European
suppliers that offer it at the lowest price.
"""

import morselflow as pl
from planscope_gallery import tpch_path

part = pl.scan_parquet(tpch_path("part"))
partsupp = pl.scan_parquet(tpch_path("partsupp"))
supplier = pl.scan_parquet(tpch_path("supplier"))
nation = pl.scan_parquet(tpch_path("nation"))
region = pl.scan_parquet(tpch_path("region"))

european_suppliers = (
    region.filter(pl.col("r_name") == "EUROPE")
    .join(nation, left_on="r_regionkey", right_on="n_regionkey")
    .join(supplier, left_on="n_nationkey", right_on="s_nationkey")
)
offers = (
    part.filter((pl.col("p_size") == 15) & pl.col("p_type").str.ends_with("BRASS"))
    .join(partsupp, left_on="p_partkey", right_on="ps_partkey")
    .join(european_suppliers, left_on="ps_suppkey", right_on="s_suppkey")
)
lowest = offers.group_by("p_partkey").agg(pl.col("ps_supplycost").min().alias("lowest_cost"))

query = (
    offers.join(lowest, on="p_partkey")
    .filter(pl.col("ps_supplycost") == pl.col("lowest_cost"))
    .select("s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr", "s_address", "s_phone", "s_comment")
    .sort("s_acctbal", "n_name", "s_name", "p_partkey", descending=[True, False, False, False])
    .head(100)
)
