"""The code that runs inside the process that is recorded.

That process may have Polars and nothing else, on an older Python. So this package uses only the standard
library, imports its own modules relatively, and forwards what Polars gives it without reading it.
"""
