"""The traits that a node has by what the plan gives it to do."""

import os
from collections.abc import Iterable
from hashlib import blake2b

from morselflow.expressions.ops.mapping import UserFunction
from morselflow.expressions.tree import Expression, arguments, columns_in
from morselflow.logical.framewise import MapFrame
from morselflow.logical.node import LogicalNode
from morselflow.logical.plan import Scan, TableScan
from morselflow.runtime.traits import Traits
from morselflow.traversal import post_order


def evaluating(expressions: Iterable[Expression]) -> Traits:
    expressions = list(expressions)
    reads = sorted(columns_in(expressions))
    return {"reads": reads, "python": python_calls(post_order(expressions, arguments))}


def python_calls(parts: Iterable[Expression]) -> list[str]:
    return [f"{part.op.method}({part.op.label})" for part in parts if isinstance(part.op, UserFunction)]


def running_whole(node: LogicalNode) -> Traits:
    """Of a node that is handed whole rows, so that it may read any column."""
    if isinstance(node, MapFrame):
        return {"python": [node.label] if node.label.startswith("map_batches(") else []}
    return {"python": evaluating(node.expressions())["python"]}


def of_scan(scan: Scan) -> Traits:
    dataset = scan.dataset
    paths = b"\0".join(file.data or os.fsencode(file.path.absolute()) for file in dataset.files)
    traits = evaluating(scan.expressions())
    traits["table"] = {
        "files": blake2b(paths, digest_size=6).hexdigest(),
        "rows": dataset.rows,
        "columns": len(dataset.schema),
        "pieces": dataset.groups,
    }
    return traits


def of_table(scan: TableScan) -> Traits:
    table = scan.table
    return {"table": {"files": None, "rows": table.num_rows, "columns": table.num_columns, "pieces": None}}
