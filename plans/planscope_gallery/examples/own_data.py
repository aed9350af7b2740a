"""Your own data.

Two tables written in the query, one after the
other, summed by fruit. Start here to try
something by hand.
"""

import morselflow as pl

monday = pl.LazyFrame({"fruit": ["apple", "pear", "plum"], "sold": [3, 5, None]})
tuesday = pl.LazyFrame({"fruit": ["pear", "apple"], "sold": [2, 8]})

query = pl.concat([monday, tuesday]).group_by("fruit").agg(pl.col("sold").sum()).sort("fruit")
