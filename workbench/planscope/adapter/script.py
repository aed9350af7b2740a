"""Sending every query of a script to morselflow, for `planscope record --engine morselflow`."""

import sys
from contextlib import ExitStack
from typing import Any

import polars as pl
from polars.lazyframe import engine_config

from planscope.adapter.engine import MorselflowEngine
from planscope.capture.tap.wrapping import replace


def run_on_morselflow(undo: ExitStack) -> None:
    """Until `undo` is closed, whichever engine a call names. A DataFrame's methods stay with Polars."""
    ours, usual = MorselflowEngine(), engine_config._select_engine

    def select_engine(named: Any) -> pl.Engine:
        theirs = usual(named)  # It refuses a name that it does not know.
        return (
            theirs if named is engine_config._eager_engine() or isinstance(theirs, MorselflowEngine) else ours
        )

    for module in ("polars.lazyframe.frame", "polars.functions.lazy"):
        replace(undo, sys.modules[module], "_select_engine", select_engine)
