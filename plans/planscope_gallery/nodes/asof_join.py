"""The nearest earlier row.

Each trade gets the latest price. The as-of
join reads both sorted inputs in step, and so
does the merge that feeds it.
"""

import morselflow as pl

london = pl.LazyFrame({"second": [1, 5, 9], "price": [10.0, 10.2, 10.1]})
paris = pl.LazyFrame({"second": [2, 6, 7], "price": [10.1, 10.4, 10.3]})
trades = pl.LazyFrame({"second": [0, 3, 6, 8], "shares": [5, 20, 10, 40]})

query = trades.join_asof(london.merge_sorted(paris, "second"), on="second")
