"""The whole-table executor. It serves the fallback nodes and `collect(engine="in-memory")`."""
