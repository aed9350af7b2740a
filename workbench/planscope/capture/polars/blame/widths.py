"""Estimating how wide each node's rows are, by following the columns from the files through the plan."""

from collections.abc import Callable, Iterable, Mapping
from math import prod

from planscope.capture.polars.blame.sizes import VIEW_BYTES, ColumnSize, FileSize
from planscope.capture.polars.properties import Properties
from planscope.recording.expressions import Call, Column, Expression, Literal, PythonCall, Unknown, children
from planscope.recording.graph import input_pipes
from planscope.recording.model import Node, Recording
from planscope.recording.operators import Aggregate, Other, Project, Scan, Window

Columns = dict[str, ColumnSize]
SizeOf = Callable[[str, str | None], FileSize | None]
"""Takes a scan's path and its format."""

LIST_MAKERS = frozenset(
    {
        *("str.split", "str.extract_all", "str.extract_many", "str.find_many", "str.json_decode"),
        *("int_ranges", "date_ranges", "datetime_ranges", "time_ranges", "linear_spaces", "repeat_by"),
        *("explode", "list.explode"),
    }
)
"""The functions that can make any number of values out of one."""
_TEXT_MAKERS = ("str.", "list.", "bin.", "concat_", "format", "implode", "dt.to_string", "struct.json_encode")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_UNMEASURED = ColumnSize(is_measured=False, is_fixed=False)
_ONLY_PASS_ON = ("multiplexer", "slice", "union", "zip")


def add_widths(recording: Recording, properties: Mapping[str, Properties], size_of: SizeOf) -> None:
    """Give each node the inferred quantities on sizes."""
    pipes_into = input_pipes(recording)
    sent: dict[str, Columns] = {}
    for node in recording.nodes:
        given = {
            name: size for pipe in reversed(pipes_into[node.id]) for name, size in sent[pipe.sender].items()
        }
        if isinstance(node.op, Scan):
            made = _scanned(node, node.op, properties.get(node.id), size_of)
        else:
            made = _made(node, given)
        sent[node.id] = made if node.columns is None else {name: _find(name, made) for name in node.columns}
        own = [size for size in sent[node.id].values() if not size.is_borrowed]
        if sent[node.id]:
            _infer(node, "row_bytes", round(sum(size.bytes for size in own)))
            _infer(node, "unmeasured_columns", sum(not size.is_measured for size in own) or None)
        if isinstance(node.op, Aggregate) and node.op.time_windows is None:
            _infer(node, "most_groups", _combinations(_size(key, given) for key in node.op.keys.values()))


def _infer(node: Node, quantity: str, value: int | None) -> None:
    if value is not None:
        setattr(node.quantities, quantity, value)
        node.quantities.inferred.append(quantity)


def _find(name: str, columns: Columns) -> ColumnSize:
    return columns.get(name) or columns.get(name.removesuffix("_right"), _UNMEASURED)


def _scanned(node: Node, op: Scan, properties: Properties | None, size_of: SizeOf) -> Columns:
    if op.format == "memory":
        return dict.fromkeys(node.columns or (), _UNMEASURED._replace(is_borrowed=True))
    file = size_of(properties.first_source, op.format) if properties and properties.first_source else None
    if not (file and properties):
        return {}
    _infer(node, "file_bytes", file.bytes * properties.num_sources)
    _infer(node, "file_rows", file.rows and file.rows * properties.num_sources)
    if file.largest_row_group:
        decoded = properties.projected_file_columns or node.columns or ()
        width = sum(_find(name, file.columns).bytes for name in decoded)
        _infer(node, "largest_piece_rows", file.largest_row_group)
        _infer(node, "largest_piece_bytes", round(file.largest_row_group * width))
    return {
        name: size._replace(distinct=size.distinct and size.distinct * properties.num_sources)
        for name, size in file.columns.items()
    }


def _made(node: Node, given: Columns) -> Columns:
    match op := node.op:
        case Project() | Window():
            return given | {name: _size(value, given) for name, value in op.columns.items()}
        case Aggregate():
            given = given | {name: _size(key, given) for name, key in op.keys.items()}
            given |= {
                name: _size(each, given)._replace(distinct=None) for name, each in op.aggregates.items()
            }
        case Other(operation="explode"):
            given = given | dict.fromkeys(op.columns, _UNMEASURED)
        case Other() if op.operation in _ONLY_PASS_ON:
            return given
    return {name: size._replace(is_borrowed=False) for name, size in given.items()}


def _size(expression: Expression, given: Columns) -> ColumnSize:
    parts = [_size(each, given) for each in children(expression)]
    match expression:
        case Column():
            return _find(expression.name, given)
        case PythonCall() | Unknown():
            return _UNMEASURED
        case Call(function=function) if function in _COMPARISONS:
            return ColumnSize(1, distinct=3)
        case Call(function="%", args=[_, Literal(value=int(divisor))]):
            return ColumnSize(distinct=abs(divisor))
        case Call(function=function) if function in LIST_MAKERS:
            return _UNMEASURED
        case Call(function=function) if function.startswith(_TEXT_MAKERS):
            return ColumnSize(VIEW_BYTES, is_measured=False, is_fixed=False, distinct=_combinations(parts))
        case Call(args=[]):
            return ColumnSize()
    if not parts:
        return ColumnSize(distinct=1)
    is_fixed = all(part.is_fixed for part in parts)
    return ColumnSize(is_measured=is_fixed, is_fixed=is_fixed, distinct=_combinations(parts))


def _combinations(columns: Iterable[ColumnSize]) -> int | None:
    """None if there is no bound, or none that is of use."""
    counts = [column.distinct for column in columns]
    if None in counts:
        return None
    bound = prod(filter(None, counts))
    return bound if bound < 2**40 else None
