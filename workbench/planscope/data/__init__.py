"""Work that needs a query's data. It is written once, against the lazy API that both engines share.

The audit also runs in a job's own Python, which may have Polars alone. So this file imports nothing.
"""
