"""First seen, and last rows.

is-first-distinct streams its rows. A slice
from the end and a reverse cannot send
anything until their input is done.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = (
    orders.select("o_custkey", "o_orderdate")
    .with_row_index("row")
    .filter(pl.col("o_custkey").is_first_distinct())
    .tail(5)
    .select(pl.col("row").reverse())
)
