"""Running a logical plan one node at a time, each on its whole input."""

from collections.abc import Sequence
from functools import singledispatch

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.accumulators import end_rows
from morselflow.compute.frame import Frame, table_to_frames
from morselflow.compute.grouping import Groups, group_rows
from morselflow.compute.sorting import sorted_rows
from morselflow.exceptions import located
from morselflow.in_memory.expressions import Evaluator
from morselflow.in_memory.join import join_frames
from morselflow.logical import plan
from morselflow.logical.join import Join
from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.traversal import post_order


def execute(roots: Sequence[LogicalNode]) -> list[Frame]:
    order = list(post_order(roots, inputs_of))
    last_consumer = {child: node for node in order for child in node.inputs}
    frames: dict[LogicalNode, Frame] = {}
    for node in order:
        with located(node.source):
            frames[node] = compute(node, [frames[child] for child in node.inputs])
        for child in set(node.inputs):
            if last_consumer[child] is node:
                del frames[child]
    return [frames[root] for root in roots]


@singledispatch
def compute(node: LogicalNode, inputs: list[Frame]) -> Frame:
    """One node's result, from those of its inputs."""
    raise NotImplementedError(type(node).__name__)


compute.register(Join, join_frames)


@compute.register
def _(node: plan.Scan, inputs: list[Frame]) -> Frame:
    names = list({**node.schema, **dict.fromkeys(node.predicate.columns if node.predicate else ())})
    pieces = [piece.read(names) for piece in node.dataset.pieces()]
    frame = Frame.concat(pieces or [Frame.empty(node.dataset.schema)])
    wanted = frame.select(node.columns)
    return wanted.filter(Evaluator(frame).by_row(node.predicate)) if node.predicate else wanted


@compute.register
def _(node: plan.TableScan, inputs: list[Frame]) -> Frame:
    return Frame.concat(table_to_frames(node.table.select(node.columns)) or [Frame.empty(node.schema)])


@compute.register
def _(node: plan.Sink, inputs: list[Frame]) -> Frame:
    return inputs[0]


@compute.register
def _(node: plan.Select, inputs: list[Frame]) -> Frame:
    evaluator = Evaluator(inputs[0])
    if not node.keeps_height:
        return evaluator.select(node.columns)
    return Frame({name: evaluator.by_row(value) for name, value in node.columns.items()}, inputs[0].height)


@compute.register
def _(node: plan.WithColumns, inputs: list[Frame]) -> Frame:
    [frame], evaluator = inputs, Evaluator(inputs[0])
    return Frame(
        frame.columns | {name: evaluator.by_row(value) for name, value in node.columns.items()}, frame.height
    )


@compute.register
def _(node: plan.Filter, inputs: list[Frame]) -> Frame:
    return inputs[0].select(node.schema).filter(Evaluator(inputs[0]).by_row(node.predicate))


@compute.register
def _(node: plan.Sort, inputs: list[Frame]) -> Frame:
    keys = list(map(Evaluator(inputs[0]).by_row, node.keys))
    return inputs[0].select(node.schema).take(sorted_rows(keys, node.directions)[: node.limit])


@compute.register
def _(node: plan.GroupBy, inputs: list[Frame]) -> Frame:
    [frame], evaluator = inputs, Evaluator(inputs[0])
    keys = Frame({name: evaluator.by_row(key) for name, key in node.keys.items()}, frame.height)
    groups, first_rows = (
        group_rows(list(keys.columns.values()))
        if node.keys
        else (Groups.single(frame.height), np.zeros(1, np.uint32))
    )
    rows, offsets = groups.arrange()
    used = {name for aggregate in node.aggregates.values() for name in aggregate.columns}
    by_group = Evaluator(frame.select(used).take(rows), offsets)
    aggregates = {name: by_group.evaluate(value).values for name, value in node.aggregates.items()}
    return Frame(keys.take(first_rows).columns | aggregates, groups.count)


@compute.register
def _(node: plan.Distinct, inputs: list[Frame]) -> Frame:
    [frame] = inputs
    groups, rows = group_rows([frame[name] for name in node.subset])
    if node.keep == "last":
        rows = np.sort(end_rows(groups, last=True))
    elif node.keep == "none":
        rows = buffers.rows_where(groups.sizes()[groups.ids] == 1)
    return frame.keep(rows)


@compute.register
def _(node: plan.Slice, inputs: list[Frame]) -> Frame:
    return inputs[0].window(node.offset, node.length)


@compute.register
def _(node: plan.Union, inputs: list[Frame]) -> Frame:
    return Frame.concat(inputs)
