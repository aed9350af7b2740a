"""The cumulative nodes.

Each keeps one value, its result so far, and
so streams whatever the size of its input.
"""

import morselflow as pl

rates = pl.LazyFrame({"growth": [1.02, 0.97, None, 1.10, 1.01]})

growth = pl.col("growth")
query = rates.select(
    index=growth.cum_prod(),
    best=growth.cum_max(),
    worst=growth.cum_min(),
    known=growth.cum_count(),
)
