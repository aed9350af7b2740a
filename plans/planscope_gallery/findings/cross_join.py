"""A cross join and a filter.

Customers by the nation of their phone
number. The condition mixes both tables, so
every pair is made and then tested.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
nation = pl.scan_parquet(tpch_path("nation"))

dialling_code = pl.col("c_phone").str.slice(0, 2).cast(pl.Int64)

query = (
    customer.join(nation, how="cross")
    .filter(dialling_code - pl.col("n_nationkey") == 10)
    .group_by("n_name")
    .len()
)
