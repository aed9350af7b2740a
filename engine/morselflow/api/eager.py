"""Lets a DataFrame or a Series borrow the lazy API's methods: each runs one small query in memory.

This is what the function in `map_batches` has to work with, and it serves a `collect().sort(...)`.
"""

import random
from collections.abc import Callable
from functools import wraps
from types import MethodType
from typing import Any

from morselflow.api.dataframe import DataFrame
from morselflow.api.expr import Expr
from morselflow.api.functions import col
from morselflow.api.group_by import LazyGroupBy
from morselflow.api.lazyframe import LazyFrame
from morselflow.api.missing import no_attribute
from morselflow.api.namespaces.base import Namespace
from morselflow.api.series import Series
from morselflow.expressions.binding import Alias, bind
from morselflow.expressions.ops.distinct import ValueCounts
from morselflow.expressions.ops.nested import FieldAt, StructField, StructFields
from morselflow.expressions.tree import column
from morselflow.types import schema_of

_ONLY_LAZY = ("_", "collect", "sink_", "explain", "show_graph", "map_batches")


class _Borrowed:
    """Wraps a lazy object, and applies `finish` to what its methods return."""

    def __init__(self, lazy: object, finish: Callable[[Any], Any]) -> None:
        self._lazy, self._finish = lazy, finish
        self.__doc__ = lazy.__doc__

    def __dir__(self) -> list[str]:
        return dir(self._lazy)

    def __getitem__(self, item: Any) -> Any:
        return self.__getattr__("__getitem__")(item)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._lazy, name)
        if isinstance(found, Namespace):
            return _Borrowed(found, self._finish)

        @wraps(found)
        def method(*args: Any, **kwargs: Any) -> Any:
            result = found(*map(_lazy, args), **{name: _lazy(value) for name, value in kwargs.items()})
            return (
                _Borrowed(result, self._finish) if isinstance(result, LazyGroupBy) else self._finish(result)
            )

        return method


def _lazy(argument: Any) -> Any:
    return argument.lazy() if isinstance(argument, DataFrame) else argument


def _pivot(
    frame: DataFrame, on: str, on_columns: Any = None, *, sort_columns: bool = False, **options: Any
) -> DataFrame:
    """A row for each `index`, and a column for each value of `on`. The options are those of
    `LazyFrame.pivot`.

    Unlike there, `on_columns` may be left out, and the values are then looked up.
    """
    if on_columns is None:
        found = frame.select(on).to_series().unique()
        on_columns = found.sort() if sort_columns else found
    return (
        frame.lazy().pivot(on, on_columns, **{"maintain_order": True, **options}).collect(engine="in-memory")
    )


def _sample(frame: DataFrame, n: int | None = None, *, seed: int | None = None, **options: Any) -> DataFrame:
    """Draw `n` rows, or a `fraction` of them, at random. The options are those of `Expr.sample`."""
    # The columns share one seed, and so draw the same rows.
    seed = random.getrandbits(63) if seed is None else seed
    return frame.lazy().select(col("*").sample(n, seed=seed, **options)).collect(engine="in-memory")


_ONLY_EAGER: dict[str, Callable[..., DataFrame]] = {"pivot": _pivot, "sample": _sample}
_WRITERS = {name.replace("sink_", "write_"): name for name in dir(LazyFrame) if name.startswith("sink_")}

FRAME_METHODS = {
    *_ONLY_EAGER,
    *_WRITERS,
    *(name for name in dir(LazyFrame) if not name.startswith(_ONLY_LAZY)),
}
SERIES_METHODS = {name for name in dir(Expr) if not name.startswith("_")}


def _collected(result: LazyFrame | DataFrame) -> DataFrame:
    """`describe` has run its query already."""
    return result.collect(engine="in-memory") if isinstance(result, LazyFrame) else result


def frame_attribute(frame: DataFrame, name: str) -> Any:
    if name in _ONLY_EAGER:
        return MethodType(_ONLY_EAGER[name], frame)
    if name in _WRITERS:
        return getattr(frame.lazy(), _WRITERS[name])
    if name not in FRAME_METHODS:
        raise no_attribute("'DataFrame' object", "DataFrame", name)
    return getattr(_Borrowed(frame.lazy(), _collected), name)


def series_attribute(series: Series, name: str) -> Any:
    if not hasattr(Expr, name):
        raise no_attribute("'Series' object", "Series", name)
    frame = DataFrame({series.name: series})

    def finish(expr: Expr) -> Any:
        op = expr._node.op
        names_itself = isinstance(op, Alias | FieldAt | StructField | StructFields)
        result = _collected(frame.lazy().select(expr if names_itself else expr.alias(series.name)))
        if isinstance(op, StructFields | ValueCounts):
            return result if names_itself else result.unnest()
        [(_, bound)] = bind([expr._node], schema_of(frame.to_arrow().schema))
        return result.item() if bound.scalar else result.to_series()

    return _Borrowed(Expr(column(series.name)), finish).__getattr__(name)
