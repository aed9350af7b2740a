"""Partitioning: deal rows out by the hash of their keys, until each part is small enough to work on alone.

Equal keys always meet in one part. A part that is still too large is dealt again, with another hash. That
cannot split one very frequent key, so a part that hardly shrank is handed over as it is.
"""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.frame import Frame
from morselflow.compute.hashing.grouping import partition_rows
from morselflow.nodes.buffers.outbox import Stream
from morselflow.nodes.buffers.spillable import SpillableBuffer
from morselflow.nodes.spilling.keyed import Keying
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.state import ExecutionState

_MOST_PARTS = 64


class Input(NamedTuple):
    """Rows that are to be partitioned."""

    buffer: SpillableBuffer
    keying: Keying
    position: str | None = None
    """A column to add, which numbers the rows, so that their order can be restored."""
    keep: bool = False
    """Whether the buffer keeps its frames, for the caller to use again."""


class Partitioning:
    """Divides inputs into parts by the hash of their keys, and calls `work` on each set of parts.

    `work` is given one part of each input, and empties them. `to_load` picks the part that `work` loads
    whole, which must therefore be small, even with `scratch_per_row` more bytes for each row.
    """

    def __init__(
        self,
        node: ComputeNode,
        execution: ExecutionState,
        work: Callable[[list[SpillableBuffer]], Stream],
        to_load: Callable[[list[SpillableBuffer]], SpillableBuffer] = lambda parts: parts[0],
        *,
        nulls_equal: bool = True,
        scratch_per_row: int = 0,
    ) -> None:
        self._node, self._execution = node, execution
        self._work, self._to_load = work, to_load
        self._nulls_equal, self._scratch_per_row = nulls_equal, scratch_per_row
        self._parts = 1

    async def streams(self, inputs: Sequence[Input], depth: int = 1) -> list[Stream]:
        """Deal the inputs out. The work on a part is done as its stream is read."""
        whole = self._to_load([each.buffer for each in inputs])
        rows, count = whole.rows, self._parts_for(whole)
        self._parts += count - 1
        self._node.report.partitions = self._parts
        dealt = [await self._deal(each, count, depth) for each in inputs]
        keyings = [Keying(each.keying.names) for each in inputs]
        return [self._stream(list(parts), keyings, rows, depth) for parts in zip(*dealt, strict=True)]

    def _parts_for(self, buffer: SpillableBuffer) -> int:
        """Enough parts for each to fit a portion, but not so many that a share is too small for a file."""
        manager = self._execution.memory
        portion_rows = max(manager.portion // (buffer.row_bytes + self._scratch_per_row), manager.least_rows)
        wanted = math.ceil(1.25 * buffer.rows / portion_rows)
        return max(min(wanted, max(portion_rows // manager.least_rows, 8), _MOST_PARTS), 2)

    async def _stream(
        self, parts: list[SpillableBuffer], keyings: list[Keying], rows_before: int, depth: int
    ) -> Stream:
        part = self._to_load(parts)
        nbytes = part.nbytes + self._scratch_per_row * part.rows
        if self._execution.memory.is_small(nbytes, part.rows) or part.rows > 0.75 * rows_before:
            streams = [self._work(parts)] if any(parts) else []
        else:
            streams = await self.streams(list(map(Input, parts, keyings)), depth + 1)
        for stream in streams:
            async for frame in stream:
                yield frame

    async def _deal(self, source: Input, count: int, seed: int) -> list[SpillableBuffer]:
        portions = (source.buffer.view() if source.keep else source.buffer).portions(self._execution.memory)
        starts = [0, *accumulate(portion.rows for portion in portions)]

        def deal(index: int) -> list[SpillableBuffer]:
            shares = [SpillableBuffer(self._node.memory) for _ in range(count)]
            with portions[index].loaded(keep=source.keep) as frame:
                frame = source.keying.prepare(frame)
                if source.position is not None:
                    positions = buffers.column_of(np.arange(starts[index], starts[index + 1]), types.INT64)
                    frame = Frame(frame.columns | {source.position: positions}, frame.height)
                keys = source.keying.keys_of(frame)
                rows, offsets = partition_rows(keys, count, seed, nulls_equal=self._nulls_equal).arrange()
                for share, (start, end) in zip(shares, pairwise(offsets.tolist()), strict=True):
                    if start < end:
                        share.add(frame.take(rows[start:end]))
            return shares

        dealt = await self._execution.map_in_parallel(self._node, deal, range(len(portions)))
        return [
            SpillableBuffer(
                self._node.memory, (handle for shares in dealt for handle in shares[part].take_handles())
            )
            for part in range(count)
        ]
