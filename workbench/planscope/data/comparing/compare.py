"""Comparing two results: their columns, then their rows as multisets, and last their order."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from morselflow import types
from planscope.analysis.digests import FLOAT32_TOLERANCE, TOLERANCE
from planscope.data.codes import Rows, codes_of
from planscope.data.comparing.comparison import ResultComparison
from planscope.data.comparing.order import ties_in
from planscope.data.comparing.pairing import Pairing, are_equal, pair_up
from planscope.data.comparing.results import Result, result_of
from planscope.data.comparing.values import Values, leaves_of
from planscope.data.frames import Frame, FrameError, engine_of, frame_like
from plantext import did_you_mean, without_repeats

_MOST_KEY_COLUMNS = 6
_NO_ROWS = np.zeros(0, np.int64)


def compare(
    a: object,
    b: object,
    *,
    on: str | Sequence[str] | None = None,
    ordered: bool | None = None,
    tolerance: float | None = None,
) -> ResultComparison:
    """Say whether two results are the same, and which rows and values differ.

    Each is a LazyFrame or a DataFrame of morselflow or Polars, or the path of a result file. Null equals
    null, NaN equals NaN, and a row counts as often as it occurs.

    - `on`: the key. Rows that share it and differ are in `changed`, and not in `only_a` and `only_b`.
    - `ordered`: whether the order of rows counts. By default it does if either query ends sorted, and rows
      that the sort ties may then come in any order.
    - `tolerance`: the share of their size by which two floats may differ. It is 1e-9, or 1e-5 for Float32.
    """
    check_tolerance(tolerance)
    keys = [on] if isinstance(on, str) else list(dict.fromkeys(on or []))
    return compare_results(result_of(a), result_of(b), on=keys, ordered=ordered, tolerance=tolerance)


def check_tolerance(tolerance: float | None) -> None:
    """Refuse a tolerance that means nothing, before any query runs."""
    if tolerance is not None and not (math.isfinite(tolerance) and 0 <= tolerance < 1):
        raise FrameError(
            f"The tolerance is a share of a value's size, from 0 to below 1, and not {tolerance}."
        )


def compare_results(
    a: Result,
    b: Result,
    *,
    on: Sequence[str] | None = None,
    ordered: bool | None = None,
    tolerance: float | None = None,
) -> ResultComparison:
    """As `compare`. If `on` is None, the key is guessed: the first columns that tell the rows apart."""
    schemas = [types.schema_of(side.table.schema) for side in (a, b)]
    shared = [name for name in schemas[0] if name in schemas[1]]
    _require_key(on or [], schemas)
    tolerances = _tolerances(shared, schemas, tolerance)
    columns = {name: Values(a.table[name], b.table[name], tolerances.get(name, 0)) for name in shared}
    height = a.table.num_rows
    left, right = np.arange(height), np.arange(height, height + b.table.num_rows)

    in_place = len(left) == len(right) and bool(are_equal([*columns.values()], left, right).all())
    equal = (
        Pairing(left, right, _NO_ROWS, _NO_ROWS) if in_place else pair_up([*columns.values()], left, right)
    )
    same_rows = not (len(equal.only_left) or len(equal.only_right))
    if on is None:
        on = [] if same_rows else _guessed_key(columns, height)
    by_key = Pairing(_NO_ROWS, _NO_ROWS, equal.only_left, equal.only_right)
    if on:
        by_key = pair_up([columns[name] for name in on], equal.only_left, equal.only_right)
    counts = {name: int((~each.are_equal(by_key.left, by_key.right)).sum()) for name, each in columns.items()}
    changed_columns = {name: count for name, count in counts.items() if count}

    rows_moved = same_rows and not in_place
    orders = _ties(a, b, ordered) if rows_moved else []
    return ResultComparison(
        heights=(len(left), len(right)),
        on=list(on),
        only_a=_rows_of(a, by_key.only_left, a.frame),
        only_b=_rows_of(b, by_key.only_right - height, a.frame),
        changed=frame_like(a.frame, _side_by_side(a, b, by_key, on, list(changed_columns))),
        changed_columns=changed_columns,
        columns_only_a=[name for name in schemas[0] if name not in columns],
        columns_only_b=[name for name in schemas[1] if name not in columns],
        changed_types=_changed_types(a, b, shared),
        columns_moved=shared != [name for name in schemas[1] if name in columns],
        order_counts=bool(orders),
        out_of_order=_first_out_of_order(orders, [*columns.values()], left, right) if orders else None,
        rows_moved=rows_moved,
        tolerances=tolerances,
    )


def _require_key(on: Sequence[str], schemas: Sequence[types.Schema]) -> None:
    for name in on:
        for side, schema in zip("AB", schemas, strict=True):
            if name not in schema:
                raise FrameError(f'The key "{name}" is not a column of {side}.{did_you_mean(name, schema)}')


def _tolerances(
    names: Sequence[str], schemas: Sequence[types.Schema], given: float | None
) -> dict[str, float]:
    tolerances = {}
    for name in names:
        leaves = {leaf for schema in schemas for leaf in leaves_of(schema[name])}
        if any(map(types.is_float, leaves)):
            usual = FLOAT32_TOLERANCE if types.FLOAT32 in leaves else TOLERANCE
            tolerances[name] = usual if given is None else given
    return tolerances


def _changed_types(a: Result, b: Result, names: Sequence[str]) -> dict[str, tuple[str, str]]:
    if not (a.has_types and b.has_types):
        return {}
    engine = engine_of(a.frame)
    if engine and engine is engine_of(b.frame):  # Arrow does not tell all of Polars' types apart.
        ours, theirs = a.frame.schema, b.frame.schema
    else:
        ours, theirs = (frame_like(None, side.table).schema for side in (a, b))
    return {name: (str(ours[name]), str(theirs[name])) for name in names if ours[name] != theirs[name]}


def _guessed_key(columns: Mapping[str, Values], height: int) -> list[str]:
    """Of the leading columns without floats, the fewest in which neither result repeats, or nearly."""
    names = [name for name, column in list(columns.items())[:-1] if not column.floats][:_MOST_KEY_COLUMNS]
    for count in range(1, len(names) + 1):
        codes = codes_of([columns[name].codes for name in names[:count]])
        if any(len(side) and np.bincount(side).max() == 1 for side in (codes[:height], codes[height:])):
            return names[:count]
    return []


def _ties(a: Result, b: Result, ordered: bool | None) -> list[Rows]:
    """For each order that counts, a number for each place. Rows may trade the places that share one."""
    if ordered is not None:
        return [np.arange(a.table.num_rows)] if ordered else []
    return [ties for side in (a, b) if (ties := ties_in(side)) is not None]


def _first_out_of_order(
    orders: Sequence[Rows], columns: Sequence[Values], left: Rows, right: Rows
) -> int | None:
    places = [pa.chunked_array([ties]) for ties in orders]
    misplaced = pair_up([*columns, *(Values(each, each, 0) for each in places)], left, right).only_left
    return int(misplaced[0]) if len(misplaced) else None


def _rows_of(result: Result, rows: Rows, model: Frame) -> Frame:
    return frame_like(model, result.table.take(rows))


def _side_by_side(a: Result, b: Result, pairs: Pairing, on: Sequence[str], names: Sequence[str]) -> pa.Table:
    ours, theirs = a.table.take(pairs.left), b.table.take(pairs.right - a.table.num_rows)
    places = [(ours, name, name) for name in on]
    for name in names:
        places += [(ours, name, f"{name}_a"), (theirs, name, f"{name}_b")]
    titles = without_repeats([title for _, _, title in places], fold=str)
    fields = [
        table.field(name).with_name(title) for (table, name, _), title in zip(places, titles, strict=True)
    ]
    return pa.Table.from_arrays([table[name] for table, name, _ in places], schema=pa.schema(fields))
