"""Q17: Small-quantity-order revenue.

The yearly revenue from lines that order less
than a fifth of a part's average quantity, for
one brand and container.
"""

import morselflow as pl
from planscope_gallery import tpch_path

part = pl.scan_parquet(tpch_path("part"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))

chosen = part.filter((pl.col("p_brand") == "Brand#23") & (pl.col("p_container") == "MED BOX"))
lines = chosen.join(lineitem, left_on="p_partkey", right_on="l_partkey")
limits = lines.group_by("p_partkey").agg((0.2 * pl.col("l_quantity").mean()).alias("small"))

query = (
    lines.join(limits, on="p_partkey")
    .filter(pl.col("l_quantity") < pl.col("small"))
    .select((pl.col("l_extendedprice").sum() / 7.0).alias("avg_yearly"))
)
