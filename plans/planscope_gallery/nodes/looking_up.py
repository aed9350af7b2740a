"""Looking values up.

A gather holds all its values and streams the
positions. An is-in holds the distinct values
to look among.
"""

import morselflow as pl
from planscope_gallery import tpch_path

nation = pl.scan_parquet(tpch_path("nation"))

query = nation.select(
    picked=pl.col("n_name").gather([3, 0, -1]),
    also_a_region_key=pl.col("n_nationkey").is_in(pl.col("n_regionkey").implode()).sum(),
)
