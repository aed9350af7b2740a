"""Filling gaps.

A forward fill remembers the last value. A
backward fill must hold its nulls back until
the next value comes.
"""

import morselflow as pl

readings = pl.LazyFrame({"celsius": [4.5, None, None, 6.0, None, 5.5, None]})

query = readings.select(
    last_known=pl.col("celsius").forward_fill(),
    next_known=pl.col("celsius").backward_fill(),
)
