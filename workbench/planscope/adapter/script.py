"""Sending every query of a script to morselflow, for `planscope record --engine morselflow`."""

import sys
from contextlib import ExitStack
from typing import Any

import polars as pl
from polars._plr import PyDataFrame
from polars._utils.wrap import wrap_df
from polars.lazyframe import engine_config

from planscope.adapter.engine import MorselflowEngine
from planscope.capture.tap.wrapping import replace
from planscope.capture.written.encoding import Graft, untraced

_MANY_VALUES = 100_000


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
    _keep_tables_out_of_plans(undo)


def _keep_tables_out_of_plans(undo: ExitStack) -> None:
    """A plan is read by serializing it. So a large table's plan gets a reference in its place."""
    usual, nothing = PyDataFrame.lazy, pl.DataFrame()._df.lazy()

    def lazy(table: PyDataFrame) -> Any:
        plan = usual(table)
        if table.height() * table.width() < _MANY_VALUES:
            return plan
        return nothing.pipe_with_schema(Graft(untraced(plan), origin=wrap_df(table.clone())))

    replace(undo, PyDataFrame, "lazy", lazy)
