"""Polars' frames on morselflow: from a frame as it was written to morselflow's logical plan.

What morselflow lacks, or would answer otherwise, is left to Polars inside a node. Every module here imports
Polars, but for `choosing` and `versions`.
"""
