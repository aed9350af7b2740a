"""Q16: Parts and supplier relationship.

How many suppliers with no complaint against
them offer each brand, type and size of part
that a customer would accept.
"""

import morselflow as pl
from planscope_gallery import tpch_path

part = pl.scan_parquet(tpch_path("part"))
partsupp = pl.scan_parquet(tpch_path("partsupp"))
supplier = pl.scan_parquet(tpch_path("supplier"))

complained_of = supplier.filter(pl.col("s_comment").str.contains("Customer.*Complaints"))

query = (
    part.filter(
        (pl.col("p_brand") != "Brand#45")
        & ~pl.col("p_type").str.starts_with("MEDIUM POLISHED")
        & pl.col("p_size").is_in([49, 14, 23, 45, 19, 3, 36, 9])
    )
    .join(partsupp, left_on="p_partkey", right_on="ps_partkey")
    .join(complained_of, left_on="ps_suppkey", right_on="s_suppkey", how="anti")
    .group_by("p_brand", "p_type", "p_size")
    .agg(pl.col("ps_suppkey").n_unique().alias("supplier_cnt"))
    .sort("supplier_cnt", "p_brand", "p_type", "p_size", descending=[True, False, False, False])
)
