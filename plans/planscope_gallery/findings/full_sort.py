"""A whole sort for ten rows.

The ten most valuable orders. The last rows
of a sort are known only when all of it is
done.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = orders.sort("o_totalprice", "o_orderkey").tail(10)
