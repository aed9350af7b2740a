"""The query as it was written, in one form for every engine.

A job's own Python may have Polars alone. So what reads Polars' frames imports neither morselflow nor the
recording's model, and keeps to Python 3.10.
"""
