"""The subphase work that turns a join's collected build side into a table to probe."""

from collections.abc import Sequence

from morselflow.compute import buffers
from morselflow.compute.frame import Frame, bytes_to_concatenate
from morselflow.compute.join_table import JoinTable
from morselflow.expressions.program import Program
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.state import ExecutionState

_ROWS_PER_PARTITION = 50_000


async def concatenate(node: ComputeNode, frames: Sequence[Frame], state: ExecutionState) -> Frame:
    """`Frame.concat`, with a task for each column."""
    if len(frames) == 1:
        return frames[0]
    names = list(frames[0].columns)
    with node.memory.working_with(bytes_to_concatenate(frames)):
        columns = await state.map_in_parallel(
            node, lambda name: buffers.concat([f[name] for f in frames]), names
        )
    return Frame(dict(zip(names, columns, strict=True)), sum(frame.height for frame in frames))


async def build_table(
    node: ComputeNode, rows: Frame, keys: Program, nulls_equal: bool, state: ExecutionState
) -> JoinTable:
    """Link the rows by key, with a task for each partition of the table. The node holds both from now on."""
    table = JoinTable(keys.run(rows), nulls_equal=nulls_equal)
    node.memory.add(rows.nbytes + table.nbytes)
    partitions = min(state.settings.lanes, rows.height // _ROWS_PER_PARTITION + 1)
    await state.map_in_parallel(node, lambda partition: table.link(partition, partitions), range(partitions))
    return table
