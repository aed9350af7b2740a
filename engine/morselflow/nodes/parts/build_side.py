"""The subphase work that turns a join's collected build side into a table to probe."""

from collections.abc import Mapping

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.join_table import JoinTable
from morselflow.logical.plan import JoinFilter
from morselflow.nodes.parts.pile import Pile
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.state import ExecutionState
from morselflow.scanning.key_filter import KeyFilter, KnownKeys
from morselflow.types import Schema

_ROWS_PER_PARTITION = 50_000

KeyFilters = Mapping[JoinFilter, KeyFilter]


async def concatenate(node: ComputeNode, pile: Pile, schema: Schema, state: ExecutionState) -> Frame:
    """The pile as one frame, with a task for each column. The node holds it from now on."""
    nbytes, rows = pile.nbytes, pile.rows
    with pile.taken() as frames:
        if len(frames) > 1:
            node.memory.add(nbytes)
            names = list(frames[0].columns)
            columns = await state.map_in_parallel(
                node, lambda name: buffers.concat([f[name] for f in frames]), names
            )
            return Frame(dict(zip(names, columns, strict=True)), rows)
    node.memory.add(nbytes)
    return frames[0] if frames else Frame.empty(schema)


async def build_table(
    node: ComputeNode, keys: list[Array], nulls_equal: bool, state: ExecutionState, *, for_pairs: bool = True
) -> JoinTable:
    """Link the rows by key, with a task for each partition of the table. The node holds it from now on."""
    table = JoinTable(keys, nulls_equal=nulls_equal, for_pairs=for_pairs)
    node.memory.add(table.nbytes)
    partitions = min(state.settings.lanes, len(keys[0]) // _ROWS_PER_PARTITION + 1)
    await state.map_in_parallel(node, lambda partition: table.link(partition, partitions), range(partitions))
    return table


def fill_filters(node: ComputeNode, filters: KeyFilters, side: int, keys: list[Array]) -> None:
    """Tell the scans of the probe side which keys there are. `keys` must be those of the whole build side."""
    for planned, shared in filters.items():
        if planned.side == side:
            shared.known = KnownKeys(keys[planned.key])
            node.memory.add(shared.known.nbytes)


def empty_filters(filters: KeyFilters) -> None:
    for shared in filters.values():
        shared.known = None
