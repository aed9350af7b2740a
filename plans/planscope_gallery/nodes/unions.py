"""Two kinds of union.

concat keeps its later inputs Blocked until
their turn. union lets all of them run at
once.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
supplier = pl.scan_parquet(tpch_path("supplier"))
part = pl.scan_parquet(tpch_path("part"))

people = pl.concat([customer.select(name="c_name"), supplier.select(name="s_name")])
everything = pl.union([people, part.select(name="p_name")])

query = everything.select(pl.len(), longest=pl.col("name").str.len_chars().max())
