"""Handing a query of either library to morselflow. Polars is imported only for a query that is its own."""

from typing import Any

from planscope.adapter.versions import require_polars
from planscope.capture.polars.in_process import is_polars


def for_morselflow(query: Any, engine: object = "morselflow") -> Any:
    """The query as morselflow's recorder takes it. `engine` is "morselflow", or a `MorselflowEngine`."""
    if engine != "morselflow" and getattr(engine, "name", None) != "morselflow":
        raise ValueError(f'`engine` must be "morselflow", a MorselflowEngine or None, not {engine!r}')
    if not is_polars(query):
        return query
    require_polars()
    from planscope.adapter.query import PolarsQuery

    return PolarsQuery(query, strict=getattr(engine, "strict", False))
