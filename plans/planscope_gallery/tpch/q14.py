"""Q14: Promotion effect.

The percentage of the revenue of September
1995 that came from promoted parts.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))
part = pl.scan_parquet(tpch_path("part"))

revenue = pl.col("l_extendedprice") * (1 - pl.col("l_discount"))
promoted = pl.when(pl.col("p_type").str.starts_with("PROMO")).then(revenue).otherwise(0)

query = (
    lineitem.filter(pl.col("l_shipdate").is_between(date(1995, 9, 1), date(1995, 9, 30)))
    .join(part, left_on="l_partkey", right_on="p_partkey")
    .select((100.0 * promoted.sum() / revenue.sum()).alias("promo_revenue"))
)
