"""Stopping when a pipe carries a row that matches a condition."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import morselflow
from morselflow import types
from morselflow.exceptions import ColumnNotFoundError, InvalidOperationError, PolarsError
from morselflow.expressions.binding import bind
from morselflow.expressions.program import Program
from morselflow.expressions.tree import Expression
from morselflow.runtime.graph import Graph
from morselflow.runtime.ports import Pipe
from morselflow.types import Schema
from planscope.analysis.units import plural
from planscope.debugging.breakpoints import Breakpoint, Event
from planscope.debugging.snapshot import Stop, data_frame
from plantext import did_you_mean, listing, printable


@dataclass(frozen=True)
class _Condition:
    """An expression of either library, before it meets a pipe's columns."""

    text: str
    columns: frozenset[str]
    bind: Callable[[Schema], list[Expression]]

    def __str__(self) -> str:
        return self.text


def is_expression(value: object) -> bool:
    """Whether it is an expression of morselflow's or of Polars'."""
    return isinstance(value, morselflow.Expr | getattr(sys.modules.get("polars"), "Expr", morselflow.Expr))


def _condition_of(given: Any) -> _Condition:
    if not is_expression(given):
        kind = f"{type(given).__module__.partition('.')[0]}.{type(given).__name__}"
        raise TypeError(f'rows takes an expression such as pl.col("price") < 0, not a {kind}')
    if isinstance(given, morselflow.Expr):
        node = given._node
        return _Condition(str(node), node.columns, lambda schema: [each for _, each in bind([node], schema)])
    from planscope.adapter.conditions import bound_to

    return _Condition(str(given), frozenset(given.meta.root_names()), partial(bound_to, given))


class RowBreakpoint(Breakpoint):
    """Stops at rows that match, in each of `pipes` whose columns the condition fits."""

    def __init__(self, graph: Graph, condition: object, pipes: list[Pipe]) -> None:
        self._condition = _condition_of(condition)
        self._programs: dict[Pipe | None, Program] = {}
        schemas = {pipe: graph.nodes[pipe.sender].description.schema for pipe in pipes}
        errors: list[PolarsError] = []
        for pipe, schema in schemas.items():
            try:
                bound = _bound(self._condition, schema)
            except ColumnNotFoundError:
                continue
            except PolarsError as error:
                errors.append(error)
            else:
                self._programs[pipe] = Program([bound])
                self._text = str(condition._node if isinstance(condition, morselflow.Expr) else bound)
        if not self._programs:
            raise errors[0] if errors else _not_carried(self._condition, schemas)

    def notice(self, event: Event) -> Stop | None:
        if event.pipe is None or event.node is None or event.pipe not in self._programs:
            return None
        return Stop("rows", "", event.phase, event.node.id, event.pipe.id)

    def confirm(self, stop: Stop, event: Event) -> Stop | None:
        assert event.morsel is not None and event.node is not None
        frame, stop = event.morsel.frame, replace(stop, seq=event.morsel.seq)
        place = f"morsel {stop.seq} in {event.pipe}, from {event.name_of(event.node)}"
        try:
            matches = frame.filter(*self._programs[event.pipe].run(frame))
        except Exception as error:  # The query is not at fault, so it must not fail.
            cause = printable(str(error).partition("\n")[0], 300)
            return replace(stop, message=f"The breakpoint's condition failed on {place}: {cause}")
        if not matches.height:
            return None
        found = f"{plural(matches.height, 'row')} {'matches' if matches.height == 1 else 'match'}"
        return replace(
            stop,
            message=f"{found} {printable(self._text, 200)}: {place}.",
            rows=data_frame(matches, event.node.description.schema),
        )


def _bound(condition: _Condition, schema: Schema) -> Expression:
    found = condition.bind(schema)
    if not found:
        raise ColumnNotFoundError(f"{condition} selects no column")
    if len(found) > 1:
        raise InvalidOperationError(
            f"{condition} is {len(found)} conditions. Join them with pl.any_horizontal"
        )
    if found[0].dtype != types.BOOLEAN:
        raise InvalidOperationError(
            f"a breakpoint's condition must be Boolean, but {condition} is {types.type_name(found[0].dtype)}"
        )
    if not found[0].elementwise:
        raise InvalidOperationError(
            f"a breakpoint's condition must go row by row, but {condition} needs a whole column"
        )
    return found[0]


def _not_carried(condition: _Condition, schemas: dict[Pipe, Schema]) -> ColumnNotFoundError:
    carried = dict.fromkeys(name for schema in schemas.values() for name in schema)
    missing = sorted(condition.columns - carried.keys())
    subject = f"{next(iter(schemas))} does not carry" if len(schemas) == 1 else "no pipe carries"
    if not missing:
        return ColumnNotFoundError(f"{subject} all the columns of {condition}")
    return ColumnNotFoundError(
        f'{subject} a column "{printable(missing[0])}".{did_you_mean(missing[0], carried)} '
        "The optimizer drops columns that the query does not need. "
        f"These are carried: {listing(map(printable, carried))}"
    )
