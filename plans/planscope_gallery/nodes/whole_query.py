"""A query that cannot stream.

Nobody knows which columns this function
returns until it has run, so the whole query
falls back, as one red node.
"""

import morselflow as pl
from planscope_gallery import tpch_path

nation = pl.scan_parquet(tpch_path("nation"))


def with_initial(nations: pl.DataFrame) -> object:
    return nations.with_columns(initial=pl.col("n_name").str.slice(0, 1))


query = nation.select("n_name").map_batches(with_initial, validate_output_schema=False)
