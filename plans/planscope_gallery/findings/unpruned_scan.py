"""A scan of every column.

The last day of shipping. The optimizer
cannot see which columns a Python function
needs, so it is given all sixteen.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))


def latest(batch: pl.DataFrame) -> pl.DataFrame:
    return batch.lazy().top_k(1, by="l_shipdate").collect()


query = lineitem.map_batches(latest, streamable=True).select(pl.col("l_shipdate").max())
