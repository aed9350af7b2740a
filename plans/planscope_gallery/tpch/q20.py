"""Q20: Potential part promotion.

The Canadian suppliers whose stock of a forest
part is more than half of what they shipped of
it in 1994.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

supplier = pl.scan_parquet(tpch_path("supplier"))
nation = pl.scan_parquet(tpch_path("nation"))
partsupp = pl.scan_parquet(tpch_path("partsupp"))
part = pl.scan_parquet(tpch_path("part"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))

forest = part.filter(pl.col("p_name").str.starts_with("forest"))
shipped = (
    lineitem.filter(pl.col("l_shipdate").is_between(date(1994, 1, 1), date(1994, 12, 31)))
    .group_by("l_partkey", "l_suppkey")
    .agg(pl.col("l_quantity").sum().alias("shipped"))
)
excess = (
    partsupp.join(forest, left_on="ps_partkey", right_on="p_partkey", how="semi")
    .join(shipped, left_on=["ps_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
    .filter(pl.col("ps_availqty") > 0.5 * pl.col("shipped"))
)

query = (
    nation.filter(pl.col("n_name") == "CANADA")
    .join(supplier, left_on="n_nationkey", right_on="s_nationkey")
    .join(excess, left_on="s_suppkey", right_on="ps_suppkey", how="semi")
    .select("s_name", "s_address")
    .sort("s_name")
)
