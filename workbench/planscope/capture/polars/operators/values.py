"""Where the user's data gets into a plan: as lists of values, and as the names of a pivot's columns."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from planscope.capture.polars.operators.constants import is_spelt_in
from planscope.capture.polars.operators.context import Context, Description
from planscope.capture.polars.operators.temporaries import is_temporary
from planscope.recording.expressions import Call, Expression, Literal, Values, column_name, walk
from planscope.recording.model import Node
from planscope.recording.operators import Aggregate, Scan, expressions_of
from planscope.recording.parsing import parse_named
from planscope.recording.trees import transformed

_SERIES = '].alias("'
"""Polars writes a Series as a list with a name."""
_PIVOT_TEST = " ==v "


def count_values(descriptions: Sequence[Description], context: Context) -> None:
    """Give each list of values its length, which Polars' text leaves out of a long one."""
    for description in descriptions:
        if description.node.kind == "input-independent-select":
            description.op = transformed(description.op, _list_as_values)
        elif context.files is not None and any(map(_is_list, walk(expressions_of(description.op)))):
            description.op = transformed(description.op, partial(_as_values_unless_written, context.files))
    parts = list(walk(expression for each in descriptions for expression in expressions_of(each.op)))
    for part in parts:
        if isinstance(part, Call) and part.args and (column := column_name(part.args[0])) is not None:
            _set_count(part.args[1:], {length for other, length in context.lists if other == column})
    lists = [part for part in parts if isinstance(part, Values) or _is_list(part)]
    if len(context.lists) == len(lists) == 1:
        _set_count(lists, {length for _, length in context.lists})


def shows_values(description: Description) -> bool:
    """Whether the node's label may hold values that came from data."""
    parts = walk(expressions_of(description.op))
    return _SERIES in description.node.body or any(isinstance(part, Values) for part in parts)


def has_string(expression: Expression) -> bool:
    """Whether a string is written in it. Polars does not mark where one ends."""
    return any(isinstance(part, Literal) and part.is_text for part in walk([expression]))


def generated_names(nodes: Sequence[Node], context: Context) -> list[str]:
    """The columns that a pivot named after values, and those that were named after such a column."""
    values = {*_compared_values(part for node in nodes for part in expressions_of(node.op))}
    for group_by in context.logical_nodes("GroupBy"):
        values |= {parse_named(text, context.names).name for text in group_by.aggs if _PIVOT_TEST in text}
    for node in nodes:
        if context.types and node.kind == "in-memory-map" and isinstance(node.op, Aggregate):
            # An alias that the query's schemas do not have was the end of a string.
            made = node.op.keys | node.op.aggregates
            unseen = (name for name in made if name not in context.types)
            values |= {name for name in unseen if has_string(made[name])}
    read = {name for node in context.logical_nodes("Scan") for name in node.column_names()}
    read |= {name for node in nodes if isinstance(node.op, Scan) for name in node.columns or ()}
    if not (values := values - read):
        return []
    # A value is set apart from the rest of a name, as in `sales_north`.
    value = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, values))})(?![^\W_])")
    made_here = (name for name in context.names if name not in read and not is_temporary(name))
    return [name for name in made_here if value.search(name)]


def _is_list(part: object) -> bool:
    return isinstance(part, Call) and part.form == "list"


def _list_as_values(part: Any) -> Any:
    """In a node of its own, a Series has lost its name, so it looks like a list that was written out."""
    return Values(count=len(part.args)) if _is_list(part) else part


def _as_values_unless_written(files: Collection[str], part: Any) -> Any:
    is_of_literals = _is_list(part) and all(isinstance(item, Literal) for item in part.args)
    if is_of_literals and not all(is_spelt_in(files, item) for item in part.args):
        return Values(count=len(part.args))
    return part


def _set_count(parts: Iterable[Expression], lengths: set[int]) -> None:
    for part in parts:
        if isinstance(part, Values) and part.count is None and len(lengths) == 1:
            [part.count] = lengths


def _compared_values(expressions: Iterable[Expression]) -> Iterator[str]:
    """A pivot picks each column's rows with `eq_missing`."""
    for part in walk(expressions):
        match part:
            case Call(function="eq_missing", args=[_, Literal(value=value)]) if value not in ("", None):
                yield str(value)
