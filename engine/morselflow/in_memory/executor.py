"""Running a logical plan one node at a time, each on its whole input."""

from collections.abc import Sequence
from functools import singledispatch

import numpy as np
import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers, reshaping
from morselflow.compute.aggregation.accumulators import end_rows
from morselflow.compute.frame import Frame, frames_to_table, table_to_frames
from morselflow.compute.hashing.grouping import group_rows
from morselflow.compute.jit import NO_ROW
from morselflow.compute.order.ordering import OrderCheck
from morselflow.compute.order.sorting import Direction, sorted_rows
from morselflow.exceptions import ComputeError, SchemaError, ShapeError, located
from morselflow.expressions.tree import columns_in
from morselflow.in_memory.dynamic_group_by import group_by_windows
from morselflow.in_memory.expressions import Evaluator
from morselflow.in_memory.join import asof_join_frames, join_frames, range_join_frames
from morselflow.interruption import interruption_point
from morselflow.io.sinks import Writer
from morselflow.logical import plan
from morselflow.logical.delegated import DelegatedStep
from morselflow.logical.draws import with_new_draws
from morselflow.logical.framewise import Explode, MapFrame, SideBySide, Unpivot, UnplannedFrame
from morselflow.logical.join import Join, RangeJoin
from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.logical.ordered import AsOfJoin, DynamicGroupBy, MergeSorted, SetSorted
from morselflow.logical.recursion import Given, Recursion
from morselflow.scanning.reader import read_all
from morselflow.traversal import fold, post_order

MAX_ROUNDS, MAX_RECURSIVE_ROWS = 20_000, 50_000_000


def execute(sinks: Sequence[LogicalNode]) -> list[pa.Table]:
    """A table for each sink. That of a sink with a target is empty."""
    order = list(post_order(sinks, inputs_of))
    last_consumer = {child: node for node in order for child in node.inputs}
    frames: dict[LogicalNode, Frame] = {}
    results: dict[LogicalNode, pa.Table] = {}
    writers: list[Writer] = []
    try:
        for node in order:
            with located(node.source):
                if isinstance(node, plan.Sink):
                    results[node] = _sink(node, frames[node.input], writers)
                else:
                    frames[node] = compute(node, [_as_planned(child, frames[child]) for child in node.inputs])
            for child in set(node.inputs):
                if last_consumer[child] is node:
                    del frames[child]
        for writer in writers:
            writer.commit()
    finally:
        for writer in writers:
            writer.abandon()
    return [results[sink] for sink in sinks]


def _as_planned(node: LogicalNode, frame: Frame) -> Frame:
    """Only a sink can take columns that the plan did not foresee. Other nodes were bound to the planned."""
    if not isinstance(frame, UnplannedFrame):
        return frame
    for name, dtype in node.schema.items():
        if frame.schema.get(name) != dtype:
            expected = f'"{name}" ({types.type_name(dtype)})'
            raise SchemaError(
                f"the next step expects {expected}, which map_batches did not return. Pass schema=",
                node.source,
            )
    return frame.select(node.schema)


def _sink(node: plan.Sink, frame: Frame, writers: list[Writer]) -> pa.Table:
    """A writer that it opens is added to `writers`."""
    schema = frame.schema if isinstance(frame, UnplannedFrame) else node.schema
    table = frames_to_table([frame], schema)
    if node.target is None:
        return table
    writers.append(writer := node.target.open(schema))
    writer.write(table)
    writer.finish()
    return pa.table({})


@singledispatch
def compute(node: LogicalNode, inputs: list[Frame]) -> Frame:
    """One node's result, from those of its inputs."""
    raise NotImplementedError(type(node).__name__)


compute.register(Join, join_frames)
compute.register(RangeJoin, range_join_frames)
compute.register(AsOfJoin, asof_join_frames)
compute.register(DynamicGroupBy, group_by_windows)


@compute.register
def _(node: plan.Scan, inputs: list[Frame]) -> Frame:
    return read_all(node)


@compute.register
def _(node: plan.TableScan, inputs: list[Frame]) -> Frame:
    return Frame.concat(table_to_frames(node.table.select(node.columns)) or [Frame.empty(node.schema)])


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
    [frame] = inputs
    keys, groups, first_rows = Evaluator(frame).grouped_by(node.keys)
    rows, offsets = groups.arrange()
    used = columns_in(node.aggregates.values())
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


@compute.register
def _(node: MapFrame, inputs: list[Frame]) -> Frame:
    return node.function(inputs[0])


@compute.register
def _(node: DelegatedStep, inputs: list[Frame]) -> Frame:
    return node.compute(inputs)


@compute.register
def _(node: Explode, inputs: list[Frame]) -> Frame:
    return reshaping.explode(
        inputs[0], node.columns, empty_as_null=node.empty_as_null, keep_nulls=node.keep_nulls
    )


@compute.register
def _(node: Unpivot, inputs: list[Frame]) -> Frame:
    return reshaping.unpivot(inputs[0], {name: node.input.schema[name] for name in node.on}, node.schema)


@compute.register
def _(node: SideBySide, inputs: list[Frame]) -> Frame:
    heights = sorted({frame.height for frame in inputs})
    if len(heights) > 1 and not node.null_extend:
        raise ShapeError(f"frames of {heights[0]:,} and {heights[-1]:,} rows cannot be set side by side")
    rows = np.arange(heights[-1], dtype=np.uint32)
    padded = (frame.take(np.where(rows < frame.height, rows, NO_ROW), with_gaps=True) for frame in inputs)
    return Frame({name: column for frame in padded for name, column in frame.columns.items()}, len(rows))


@compute.register
def _(node: SetSorted, inputs: list[Frame]) -> Frame:
    OrderCheck(node.columns, "set_sorted", node.directions)([inputs[0][name] for name in node.columns])
    return inputs[0]


@compute.register
def _(node: MergeSorted, inputs: list[Frame]) -> Frame:
    for frame in inputs:
        OrderCheck([node.key], "merge_sorted")([frame[node.key]])
    both = Frame.concat(inputs)
    return both.take(sorted_rows([both[node.key]], [Direction()]))


@compute.register
def _(node: Recursion, inputs: list[Frame]) -> Frame:
    def run(part: LogicalNode, frames: list[Frame]) -> Frame:
        interruption_point()
        with located(part.source):
            return [new, *inputs[1:]][part.number] if isinstance(part, Given) else compute(part, frames)

    found, new, total = [Frame.empty(node.schema)], inputs[0], 0
    missing = node.limit.rows if node.limit else 0
    for _ in range(MAX_ROUNDS + missing + 1):
        if node.distinct:
            found = [Frame.concat(found)]
            new = _unseen(new, found[0])
        if not new.height:
            return Frame.concat(found)
        found.append(new)
        if node.limit:
            missing -= fold([node.limit.result], inputs_of, run)[0].height
            if missing <= 0:
                return Frame.concat(found)
        if (total := total + new.height) > MAX_RECURSIVE_ROWS:
            break
        [new] = fold(with_new_draws([node.step]), inputs_of, run)
    raise ComputeError(
        f"{node.label} did not end within {MAX_ROUNDS:,} rounds and {MAX_RECURSIVE_ROWS:,} rows. "
        "Stop it with a WHERE of its own, or with UNION if its rows go round in a cycle",
        node.source,
    )


def _unseen(new: Frame, seen: Frame) -> Frame:
    both = Frame.concat([seen, new])
    _, first_rows = group_rows(list(both.columns.values()))
    return both.take(first_rows[first_rows >= seen.height])
