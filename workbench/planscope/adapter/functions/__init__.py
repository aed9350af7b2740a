"""The translation table: for each of Polars' calls that morselflow has, a function that makes it.

A function gets the call's operands by position and its options by name, and returns an expression of
morselflow's. It declines with `require`. The call is also left to Polars if the function does not take one of
its options, if morselflow refuses it, or if its type is not Polars'.
"""

from planscope.adapter.functions import aggregates, nested, sequences, strings, temporal, values

__all__ = ["aggregates", "nested", "sequences", "strings", "temporal", "values"]
