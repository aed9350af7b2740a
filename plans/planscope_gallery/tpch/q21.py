"""Q21: Suppliers who kept orders waiting.

How often each Saudi supplier was the only one
to be late with a finished order that had
several suppliers.
"""

import morselflow as pl
from planscope_gallery import tpch_path

supplier = pl.scan_parquet(tpch_path("supplier"))
nation = pl.scan_parquet(tpch_path("nation"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))
orders = pl.scan_parquet(tpch_path("orders"))

is_late = pl.col("l_receiptdate") > pl.col("l_commitdate")

saudi_suppliers = nation.filter(pl.col("n_name") == "SAUDI ARABIA").join(
    supplier, left_on="n_nationkey", right_on="s_nationkey"
)
finished = orders.filter(pl.col("o_orderstatus") == "F")
late_lines = (
    lineitem.filter(is_late)
    .join(saudi_suppliers, left_on="l_suppkey", right_on="s_suppkey")
    .join(finished, left_on="l_orderkey", right_on="o_orderkey")
)

# The specification's EXISTS and NOT EXISTS: another supplier took part, and no other was late.
held_up_by_one = (
    lineitem.join(late_lines, on="l_orderkey", how="semi")
    .group_by("l_orderkey", "l_suppkey")
    .agg(is_late.sum().alias("late_lines"))
    .group_by("l_orderkey")
    .agg(pl.len().alias("suppliers"), (pl.col("late_lines") > 0).sum().alias("late_suppliers"))
    .filter((pl.col("suppliers") > 1) & (pl.col("late_suppliers") == 1))
)

query = (
    late_lines.join(held_up_by_one, on="l_orderkey", how="semi")
    .group_by("s_name")
    .agg(pl.len().alias("numwait"))
    .sort("numwait", "s_name", descending=[True, False])
    .head(100)
)
