"""A Python function for each row.

Orders by the word in their priority. Python
is called once for every order, on one thread
at a time.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

word = pl.col("o_orderpriority").map_elements(lambda text: text[2:].lower(), return_dtype=pl.String)

query = orders.group_by(word).len()
