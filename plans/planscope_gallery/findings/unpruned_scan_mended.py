"""A scan of one column.

A select before the function tells the scan
what to read. The function is still Python,
and is still reported as that.
"""

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))


def latest(batch: pl.DataFrame) -> pl.DataFrame:
    return batch.lazy().top_k(1, by="l_shipdate").collect()


query = lineitem.select("l_shipdate").map_batches(latest, streamable=True).select(pl.col("l_shipdate").max())
