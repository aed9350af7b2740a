"""What the frames of morselflow and of Polars have in common, and the way from either to Arrow and back."""

import re
import sys
from types import ModuleType
from typing import Any

import pyarrow as pa

import morselflow

Frame = Any
"""A LazyFrame or a DataFrame, of either engine."""


class FrameError(ValueError):
    """The frames, or what was asked about them, do not allow an answer."""


def engine_of(value: object) -> ModuleType | None:
    """The module `morselflow` or `polars`, if the value is one of its frames."""
    for engine in (morselflow, sys.modules.get("polars")):
        if engine and isinstance(value, engine.LazyFrame | engine.DataFrame):
            return engine
    return None


def is_lazy(value: object) -> bool:
    """Whether it is a LazyFrame of either engine."""
    engine = engine_of(value)
    return engine is not None and isinstance(value, engine.LazyFrame)


def table_of(frame: Frame) -> pa.Table:
    """The rows of a DataFrame of either engine, or of anything that exports Arrow, in morselflow's types."""
    engine = engine_of(frame)
    if engine and engine is not morselflow:
        frame = _exportable(frame, engine).to_arrow()
    return morselflow.DataFrame(frame).to_arrow()


def frame_like(model: Frame, table: pa.Table) -> Frame:
    """The table as a DataFrame of the model's engine, or else of morselflow."""
    return (engine_of(model) or morselflow).from_arrow(table)


def _exportable(frame: Frame, polars: Any) -> Frame:
    """Arrow has no integers of 128 bits, and no Python objects."""
    for name, dtype in frame.schema.items():
        if dtype == polars.Object:
            raise FrameError(f'The column "{name}" holds Python objects, which cannot be compared. Drop it.')
    wide = [name for name, dtype in frame.schema.items() if str(dtype) in ("Int128", "UInt128")]
    return frame.cast(dict.fromkeys(wide, polars.Decimal(38, 0))) if wide else frame


def column_named(engine: Any, name: str) -> Any:
    """`col`, also for a name that it would take for a pattern."""
    is_a_pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
    return engine.col(f"^{re.escape(name)}$" if is_a_pattern else name)
