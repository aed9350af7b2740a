"""Words into rows.

explode runs in a map node, which may send
many more rows than it is given.
"""

import morselflow as pl
from planscope_gallery import tpch_path

part = pl.scan_parquet(tpch_path("part"))

query = (
    part.select(word=pl.col("p_name").str.split(" "))
    .explode("word")
    .group_by("word")
    .len()
    .sort("len", "word", descending=True)
    .head(10)
)
