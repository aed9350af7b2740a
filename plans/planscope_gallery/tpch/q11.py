"""Q11: Important stock identification.

The parts that make up a notable share of the
value of German suppliers' stock.
"""

import morselflow as pl
from planscope_gallery import tpch_path, tpch_scale

partsupp = pl.scan_parquet(tpch_path("partsupp"))
supplier = pl.scan_parquet(tpch_path("supplier"))
nation = pl.scan_parquet(tpch_path("nation"))

# The specification shrinks the share as the data grows.
fraction = 0.0001 / tpch_scale()

query = (
    nation.filter(pl.col("n_name") == "GERMANY")
    .join(supplier, left_on="n_nationkey", right_on="s_nationkey")
    .join(partsupp, left_on="s_suppkey", right_on="ps_suppkey")
    .group_by("ps_partkey")
    .agg((pl.col("ps_supplycost") * pl.col("ps_availqty")).sum().alias("value"))
    .filter(pl.col("value") > pl.col("value").sum() * fraction)
    .sort("value", "ps_partkey", descending=[True, False])
)
