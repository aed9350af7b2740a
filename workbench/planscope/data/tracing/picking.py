"""Picking rows out of a tagged frame: by the user's condition, or by a table of tags."""

import math
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from morselflow import types
from planscope.analysis.digests import FLOAT32_TOLERANCE, TOLERANCE
from planscope.data.frames import Frame, column_named, engine_of
from planscope.data.written import operations
from planscope.data.written.operations import Operation
from planscope.data.written.reading import as_written

_MOST_LISTED = 1_000


def meeting(engine: Any, operation: Operation, tagged: Frame, condition: Any) -> Frame:
    """The rows that meet the condition. A selector in it, such as `pl.all()`, does not see the tags."""
    if condition is None:
        return tagged
    if not isinstance(condition, engine.Expr):
        kind = f"{type(condition).__module__.partition('.')[0]}.{type(condition).__name__}"
        raise TypeError(
            f'the condition must be a {engine.__name__}.Expr, such as pl.col("id") == 7, and not a {kind}'
        )
    [choice] = as_written(operation.frame.clear().filter(condition)).outputs
    return choice.apply([tagged]) if isinstance(choice, operations.Filter) else tagged


def same_values(engine: Any, row: pa.Table) -> Any:
    """The condition that a row of the result has this one's values, as far as they are the same in each run.

    Floats need only be close. Lists and structs do not count, since the order in a list may change.
    """
    values = engine.from_arrow(row)
    terms = []
    for field in row.schema:
        column, cell = column_named(engine, field.name), row[field.name][0]
        if not cell.is_valid:
            terms.append(column.is_null())
        elif types.is_float(field.type) and math.isfinite(size := cell.as_py()):
            tolerance = TOLERANCE if field.type == types.FLOAT64 else FLOAT32_TOLERANCE
            terms.append((column - size).abs() <= tolerance * max(abs(size), 1))
        elif field.type in (types.INT64, types.INT32, types.STRING):
            terms.append(column == cell.as_py())
        elif not types.is_nested(field.type):
            terms.append(column == engine.lit(values[field.name]).first())
    return engine.all_horizontal(terms) if terms else None


def among(frame: Frame, wanted: Frame, *, how: str = "semi", on: Sequence[str] | None = None) -> Frame:
    """The rows whose tags are in the DataFrame `wanted`, in their order."""
    names = wanted.columns if on is None else list(on)
    if not len(wanted):
        frame = frame.head(0)
    elif conditions := _conditions(wanted, names):
        frame = frame.filter(conditions)
        if how == "semi" and len(conditions) == len(names) and 1 in (len(names), len(wanted)):
            return frame
    return frame.join(wanted.lazy(), on=names, how=how, nulls_equal=True, maintain_order="left")


def _conditions(wanted: Frame, names: Sequence[str]) -> list[Any]:
    """What the wanted rows all meet. An optimizer can move that into the scans, unlike a join."""
    engine: Any = engine_of(wanted)
    conditions = []
    for name in names if len(wanted) <= _MOST_LISTED else ():
        dtype = wanted.schema[name]
        if dtype.is_integer() or dtype in (engine.String, engine.Date, engine.Boolean):
            try:
                values = set(wanted[name].to_list())
            except (OverflowError, ValueError):  # Python cannot hold every date.
                continue
            if None not in values:
                column = engine.col(name)
                conditions.append(
                    column == values.pop() if len(values) == 1 else column.is_in(sorted(values))
                )
    return conditions
