"""The condition as a join key.

With one table on each side of the equals
sign, the condition is a key, and a hash
table finds the pairs.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
nation = pl.scan_parquet(tpch_path("nation"))

dialling_code = pl.col("c_phone").str.slice(0, 2).cast(pl.Int64)

query = customer.join(nation, left_on=dialling_code - 10, right_on="n_nationkey").group_by("n_name").len()
