"""Q19: Discounted revenue.

The revenue from three kinds of part that were
flown out and delivered in person.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))
part = pl.scan_parquet(tpch_path("part"))

small = (
    (pl.col("p_brand") == "Brand#12")
    & pl.col("p_container").is_in(["SM CASE", "SM BOX", "SM PACK", "SM PKG"])
    & pl.col("p_size").is_between(1, 5)
    & pl.col("l_quantity").is_between(1, 11)
)
medium = (
    (pl.col("p_brand") == "Brand#23")
    & pl.col("p_container").is_in(["MED BAG", "MED BOX", "MED PKG", "MED PACK"])
    & pl.col("p_size").is_between(1, 10)
    & pl.col("l_quantity").is_between(10, 20)
)
large = (
    (pl.col("p_brand") == "Brand#34")
    & pl.col("p_container").is_in(["LG CASE", "LG BOX", "LG PACK", "LG PKG"])
    & pl.col("p_size").is_between(1, 15)
    & pl.col("l_quantity").is_between(20, 30)
)

query = (
    lineitem.filter(pl.col("l_shipmode").is_in(["AIR", "AIR REG"]))
    .filter(pl.col("l_shipinstruct") == "DELIVER IN PERSON")
    .join(part, left_on="l_partkey", right_on="p_partkey")
    .filter(small | medium | large)
    .select((pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).sum().alias("revenue"))
)
