"""The traits that a node has by what the plan gives it to do."""

import os
from collections.abc import Iterable
from hashlib import blake2b

from morselflow.expressions.ops.delegated import Delegated
from morselflow.expressions.ops.mapping import UserFunction
from morselflow.expressions.tree import Expression, arguments, columns_in
from morselflow.io.sinks import DelegatedTarget
from morselflow.logical.delegated import DelegatedStep
from morselflow.logical.framewise import MapFrame
from morselflow.logical.node import LogicalNode
from morselflow.logical.plan import Scan, Sink
from morselflow.physical import plan
from morselflow.physical.plan import PhysicalNode
from morselflow.traversal import post_order
from planscope.recording.model import TableTraits, Traits

_HANDED_WHOLE_ROWS = (plan.InMemoryMap, plan.Map, plan.DynamicGroupBy)


def traits_of(node: PhysicalNode) -> Traits:
    """What is known of the node before it runs."""
    if (expressions := evaluated_by(node)) is None:
        return Traits(table=_table_of(node))
    reads = None if isinstance(node, _HANDED_WHOLE_ROWS) else sorted(columns_in(expressions))
    if isinstance(node, plan.Direct) and isinstance(node.logical, MapFrame):
        python = [node.logical.label]
    elif isinstance(node, plan.Direct) and isinstance(node.logical, DelegatedStep):
        python = ["{}({})".format(*node.logical.python)] if node.logical.python else []
    elif isinstance(node, plan.ColumnarFunction):  # The nodes before it compute its arguments.
        python = _python_calls(expressions)
    else:
        python = _python_calls(post_order(expressions, arguments))
    return Traits(reads=reads, python=python, table=_table_of(node))


def delegated_in(node: PhysicalNode) -> list[str]:
    """The names of the calls that the node leaves to another library."""
    expressions = evaluated_by(node) or []
    parts = expressions if isinstance(node, plan.ColumnarFunction) else post_order(expressions, arguments)
    own = delegated_step(node.logical) if isinstance(node, plan.Direct) else None
    names = [part.op.name for part in parts if isinstance(part.op, Delegated)]
    return list(dict.fromkeys([own, *names] if own else names))


def delegated_step(node: LogicalNode) -> str | None:
    """The name of the node's call, if another library does the node's own work."""
    match node:
        case DelegatedStep():
            return node.call_name
        case Scan() if node.dataset.delegate:
            return f"scan_{node.dataset.format}"
        case Sink(target=DelegatedTarget(format=format)):
            return f"sink_{format}"
    return None


def evaluated_by(node: PhysicalNode) -> list[Expression] | None:
    """The node's expressions, or None if it only moves rows."""
    match node:
        case plan.Select(extend=False):
            return [value for name, value in node.columns.items() if value.column_name != name]
        case plan.Select() | plan.InputIndependentSelect():
            return [*node.columns.values()] or None
        case plan.Filter():
            return [node.predicate]
        case plan.Sort():
            return [*node.keys]
        case plan.Reduce():
            return [*node.reductions.values()]
        case plan.GroupBy():
            return [*node.keys.values(), *node.reductions.values()]
        case plan.UniqueValues():
            return [node.values]
        case plan.Window():
            return [*node.windows.values()]
        case plan.ColumnFunction():
            return [node.call]
        case plan.InMemorySource() | plan.Sink() | plan.Union() | plan.CheckSorted() | plan.MergeSorted():
            return None
        case plan.Direct():
            return list(node.logical.expressions())
    return None


def _python_calls(parts: Iterable[Expression]) -> list[str]:
    return [f"{part.op.method}({part.op.label})" for part in parts if isinstance(part.op, UserFunction)]


def _table_of(node: PhysicalNode) -> TableTraits | None:
    if isinstance(node, plan.InMemorySource):
        return TableTraits(rows=node.logical.table.num_rows, columns=node.logical.table.num_columns)
    if not isinstance(node, plan.MultiScan):
        return None
    dataset = node.logical.dataset
    paths = b"\0".join(file.data or os.fsencode(file.path.absolute()) for file in dataset.files)
    files = blake2b(paths, digest_size=6).hexdigest()
    return TableTraits(files=files, rows=dataset.rows, columns=len(dataset.schema), pieces=dataset.groups)
