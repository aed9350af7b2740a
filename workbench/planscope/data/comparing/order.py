"""How far a query fixes the order of its result."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from morselflow.types import unused_name
from planscope.analysis.digests import TOLERANCE
from planscope.data.codes import Rows
from planscope.data.comparing.pairing import are_equal
from planscope.data.comparing.results import Result
from planscope.data.comparing.values import Values
from planscope.data.frames import table_of
from planscope.data.written import operations
from planscope.data.written.operations import Operation, WrittenQuery
from planscope.data.written.reading import as_written

_Chain = list[tuple[Operation, int]]
"""The operations after a sort, each with the number of the input whose order it keeps."""


def ties_in(result: Result) -> Rows | None:
    """A number for each row, which the rows share that its query's last sort ties. None if it has none."""
    # Reading a Polars plan copies its tables, which is not needed to see that it has no sort.
    if result.query is None or "sort" not in result.query.explain(optimized=False).lower():
        return None
    written = as_written(result.query)
    sort, chain = _last_sort(written.outputs[0])
    if sort is None:
        return None
    shown = _names_in_the_result(sort, chain)
    keys = result.table.select(shown) if shown else _keys_of_each_row(written, sort, chain)
    if keys.num_rows != result.table.num_rows:
        return None
    columns = [Values(column, column[:0], TOLERANCE) for column in keys.columns]
    later = np.arange(1, keys.num_rows)
    return np.append(0, np.cumsum(~are_equal(columns, later - 1, later)))


def _last_sort(operation: Operation) -> tuple[operations.Sort | None, _Chain]:
    chain: _Chain = []
    while not isinstance(operation, operations.Sort):
        side = _ordered_input(operation)
        if side is None:
            return None, []
        chain.insert(0, (operation, side))
        operation = operation.inputs[side]
    return operation, chain


def _ordered_input(operation: Operation) -> int | None:
    match operation:
        case operations.Filter() | operations.Slice() | operations.Explode():
            return 0
        case operations.Project(keeps_rows=True):
            return 0
        case operations.Unique(keeps_order=True) | operations.Aggregate(keeps_order=True, has_windows=False):
            return 0
        case operations.Join():
            return operation.ordered_side
    return None


def _names_in_the_result(sort: operations.Sort, chain: _Chain) -> list[str] | None:
    names: Sequence[str | None] = [key.column for key in sort.keys]
    for operation, side in chain:
        passed_on: dict[str | None, str] = {name: name for name in operation.schema}
        if isinstance(operation, operations.Project):
            passed_on = {term.column: name for name, term in operation.columns.items() if term.column}
        elif isinstance(operation, operations.Aggregate):
            passed_on = {term.column: name for name, term in operation.keys.items() if term.column}
        elif isinstance(operation, operations.Join):
            passed_on = {old: new for new, old in operation.columns[side].items()}
        elif isinstance(operation, operations.Explode):
            passed_on = {name: name for name in operation.schema if name not in operation.columns}
        names = [passed_on.get(name) for name in names]
    return None if None in names else [name for name in names if name is not None]


def _keys_of_each_row(written: WrittenQuery, sort: operations.Sort, chain: _Chain) -> pa.Table:
    """Run the query again, with the sort's keys carried to its end."""
    taken = {name for operation in written.operations for name in operation.schema}
    names = [unused_name(f"sort_key_{number}", taken) for number in range(len(sort.keys))]
    frame = sort.frame.with_columns(key.expr.alias(name) for key, name in zip(sort.keys, names, strict=True))
    for operation, side in chain:
        if isinstance(operation, operations.Aggregate):
            firsts = (written.engine.col(name).list.first() for name in names)
            frame = operation.listing(frame, names).with_columns(firsts)
        else:
            frames = [frame if index == side else each.frame for index, each in enumerate(operation.inputs)]
            frame = operation.apply(frames)
    return table_of(written.collect([frame.select(names)])[0])
