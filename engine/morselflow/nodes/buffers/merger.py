"""Merging what little is left of many morsels, since a morsel costs each node some time whatever its size."""

from collections.abc import Iterable, Iterator

from morselflow.compute.frame import Frame
from morselflow.runtime.memory import MemoryAccount
from morselflow.runtime.state import ExecutionState

_MOST_PATIENCE = 64
"""In turns. A *turn* is a call of `merged` after which some rows are held."""


def is_small(rows: int, morsel_rows: int) -> bool:
    """Whether so few rows are better merged with others than sent as a morsel."""
    return 8 * rows < morsel_rows


def adds_up(rows: int, morsel_rows: int) -> bool:
    """Whether small frames with so many rows in all are worth a morsel."""
    return 2 * rows >= morsel_rows


class Merger:
    """Holds small frames back until they add up. Rows keep their order.

    The first go on at once, and it waits for more turns each time, so a `head` is not kept waiting for long.
    Without `merges`, every frame goes on as it comes.
    """

    def __init__(self, memory: MemoryAccount, execution: ExecutionState, *, merges: bool) -> None:
        self._memory, self._morsel_rows, self._merges = memory, execution.settings.morsel_rows, merges
        self._most_bytes = execution.memory.largest_morsel_bytes // 8
        """A few wide rows are worth a morsel too."""
        self._held: list[Frame] = []
        self._rows = self._nbytes = 0
        self._turns, self._patience = 0, 1

    def merged(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """What to send now, given all that was made of one morsel."""
        for frame in frames:
            if not (self._merges and is_small(frame.height, self._morsel_rows)):
                yield from self.rest()
                yield frame
            elif frame.height:
                self._hold(frame)
                if adds_up(self._rows, self._morsel_rows) or self._nbytes >= self._most_bytes:
                    yield from self.rest()
        if self._held:
            self._turns += 1
        if self._turns >= self._patience:
            self._patience = min(4 * self._patience, _MOST_PATIENCE)
            yield from self.rest()

    def rest(self) -> list[Frame]:
        """Take out all that is held, as at most one frame."""
        held, self._held = self._held, []
        self._memory.add(-self._nbytes)
        self._rows = self._nbytes = self._turns = 0
        return [Frame.concat(held)] if held else []

    def _hold(self, frame: Frame) -> None:
        self._memory.add(nbytes := frame.nbytes)
        self._held.append(frame)
        self._rows, self._nbytes = self._rows + frame.height, self._nbytes + nbytes
