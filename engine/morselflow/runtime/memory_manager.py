"""The memory manager: one for each query. It holds the limit, and picks what to write to disk."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Self

import pyarrow as pa

from morselflow import machine
from morselflow.config import Settings
from morselflow.runtime.memory import MemoryAccount
from morselflow.runtime.spill_folder import SpillFolder, clear_abandoned_folders
from morselflow.runtime.working_memory import WorkingMemoryGauge

_SHARE_WHILE_SPILLING = 0.8
"""Of the limit, once it has been reached. The rest is for what nothing counts: a morsel's scratch arrays."""
_ALWAYS_SMALL_BYTES = 4_000_000
_RELEASE_EVERY_BYTES = 32_000_000
_BYTES_PER_TABLE_ROW = 28
"""A join's table takes most: a hashed key, a row number, two links and its share of the buckets."""
_FASTEST_GROWTH = 4e9
"""In bytes a second, for one thread. It tells how soon the free memory must be looked at again."""


class MemoryManager:
    """Keeps the nodes of one query within the memory limit. As a context manager, it removes the spill files.

    Spilling is done at once by the task that needs the room, so no node can outrun the disk.
    """

    def __init__(
        self, accounts: Sequence[MemoryAccount], settings: Settings, check_cancelled: Callable[[], None]
    ) -> None:
        self.limit = settings.memory_limit
        self.portion = min(self.limit // (4 * max(settings.threads, settings.lanes)), 128_000_000)
        """The bytes that one task loads at a time, when data is too large to be worked on whole."""
        self.largest_morsel_bytes = max(self.portion, _ALWAYS_SMALL_BYTES)
        """Wide rows are sent a few at a time, where a full morsel of them would take more than this."""
        self.least_rows = min(settings.morsel_rows, 128)
        """However low the limit is, work is not cut finer than this."""
        self.held = sum(account.held for account in accounts)
        self.queued = 0
        """The bytes in the pipes' buffers. They belong to no node, but count towards the limit."""
        self._level = self.limit
        self._taken_since_release = self._working_at_release = 0
        self._gauge = WorkingMemoryGauge(self._counted, self._return_freed_memory)
        self._accounts = accounts
        self._spillers = [account for account in accounts if account.can_spill]
        self._settings = settings
        self._check_cancelled = check_cancelled
        self._folder = SpillFolder(settings.spill_dir)
        self._lock = threading.Lock()

        self._margin = min(max(machine.capacity() // 20, 64_000_000), 1_000_000_000)
        self._resident_at_start = machine.resident_memory()
        self._free, self._look_again_at = 0, 0.0
        for account in accounts:
            account.make_room, account.report_change = self.make_room, self._count

    def __enter__(self) -> Self:
        clear_abandoned_folders(self._settings.spill_dir)
        return self

    def __exit__(self, *_: object) -> None:
        for account in self._accounts:
            account.make_room = account.report_change = lambda nbytes: None
        self._folder.remove()
        if self._level < self.limit:  # Memory is short, so the next query must not find it taken.
            pa.default_memory_pool().release_unused()

    def is_small(self, nbytes: int, rows: int) -> bool:
        """Whether this much can be loaded whatever else is held."""
        return nbytes <= self.portion or rows <= self.least_rows

    def admits(self, account: MemoryAccount, nbytes: int, rows: int, scratch_per_row: int = 0) -> bool:
        """Whether a node may work on this much at once. That takes a copy, and a table or an order of rows.

        Work that takes more says so with `scratch_per_row`. If the node may, the room is promised to it
        until it sets `claimed` to 0, or releases all.
        """
        if self.is_small(nbytes + scratch_per_row * rows, rows):
            return True
        needed = 2 * nbytes + (_BYTES_PER_TABLE_ROW + scratch_per_row) * rows
        with self._lock:
            taken = sum(other.pinned for other in self._accounts if other is not account)
            account.claimed = needed if taken + needed <= self.limit else 0
            return account.claimed > 0

    def measuring(self, account: MemoryAccount, nbytes: int | None = None) -> AbstractContextManager[None]:
        """Count the working memory of a heavy step on `nbytes` of data, or on all that the node holds."""
        return self._gauge.measuring(account, account.held if nbytes is None else nbytes)

    def _counted(self) -> int:
        return self.queued + sum(account.counted for account in self._accounts)

    def _return_freed_memory(self, working: int) -> None:
        """Some working memory is only kept by the allocator, and nothing should be spilled for that."""
        self._working_at_release = min(self._working_at_release, working)
        if self.held > self._level and working > self._working_at_release + _RELEASE_EVERY_BYTES:
            self._working_at_release = working
            pa.default_memory_pool().release_unused()

    def keep_to_the_limit(self) -> None:
        """Between library calls: spill to make way for working memory, and watch the machine."""
        if self._gauge.is_measuring:
            self.make_room(0)
        elif time.monotonic() >= self._look_again_at:
            self.watch_the_machine()

    def rows_within(self, nbytes: int, row_bytes: int) -> int:
        """How many rows of that size fit in `nbytes`: at most a morsel, and at least `least_rows`."""
        return max(min(nbytes // row_bytes, self._settings.morsel_rows), self.least_rows)

    def rows_to_send(self, row_bytes: int) -> int:
        """A full morsel, unless it would be too large. Every lane of every pipe may hold one, uncounted."""
        fitting = self.largest_morsel_bytes // 4 // max(row_bytes, 1)
        return min(max(fitting, 1), self._settings.morsel_rows)

    def morsel_rows(self, row_bytes: int) -> int:
        """The morsel size for a node that has spilled. It is small for wide rows, as a pipe holds several."""
        return self.rows_within(self.portion // 8, row_bytes)

    def make_room(self, nbytes: int) -> None:
        """Spill until `nbytes` more would be within the limit, or nothing is left that can be spilled."""
        if self.held + self.queued + nbytes > self._level:
            self._level = int(self.limit * _SHARE_WHILE_SPILLING)
            self._spill_down_to(self._level - self.queued - nbytes)
        self._taken_since_release += nbytes
        if self._taken_since_release > _RELEASE_EVERY_BYTES:
            self._taken_since_release = 0
            if self._is_slack_worth_releasing():
                pa.default_memory_pool().release_unused()
        self.watch_the_machine(nbytes)

    def _is_slack_worth_releasing(self) -> bool:
        """Arrow's allocator keeps freed memory, such as the gaps between frames that are held.

        To take it again costs page faults. So it is given back only near the limit, or once the process has
        grown by much more than is counted.
        """
        if self.held > self.limit // 2 or self._level < self.limit:
            return True
        slack = machine.resident_memory() - self._resident_at_start - self.held - self.queued
        return slack > max(self.held // 5, _RELEASE_EVERY_BYTES)

    def watch_the_machine(self, nbytes: int = 0) -> None:
        """Raise a MemoryError, rather than be killed, if `nbytes` more would leave almost nothing free."""
        if nbytes <= max(self._free, 0) // 8 and time.monotonic() < self._look_again_at:
            return
        if self._spare() >= nbytes:
            return
        self._spill_down_to(0)
        pa.default_memory_pool().release_unused()
        # A small query is not to blame if other processes have filled the machine.
        is_large = machine.resident_memory() - self._resident_at_start + nbytes > self._margin
        if self._spare() < nbytes and is_large:
            raise MemoryError

    def _spare(self) -> int:
        self._free = machine.free_memory() - self._margin
        safe_seconds = self._free / _FASTEST_GROWTH / self._settings.threads
        self._look_again_at = time.monotonic() + min(max(safe_seconds, 0.002), 0.5)
        return self._free

    def _spill_down_to(self, nbytes: int) -> None:
        """Frames are taken from whichever node has the most of them."""
        while self.held > nbytes and self._spillers:
            account = max(self._spillers, key=lambda account: account.spillable)
            if (frame := account.evict_newest()) is None:
                return
            frame.spill(self._folder.new_path(), account.disk)
            self._check_cancelled()

    def count_queued(self, nbytes: int) -> None:
        """Count bytes that entered a pipe's buffer or, if negative, left it."""
        with self._lock:
            self.queued += nbytes

    def _count(self, nbytes: int) -> None:
        with self._lock:
            self.held += nbytes
