"""What a Recording holds only on request: rows of the user's data, and the movements of morsels."""

from typing import Literal

from pydantic import NonNegativeInt

from planscope.recording.part import Part
from planscope.recording.urls import UserText

MoveKind = Literal["sent", "received", "dropped"]


class KeptColumn(Part):
    name: UserText
    type: UserText
    numeric: bool
    cells: list[UserText | None]


class KeptRows(Part):
    """The start of some rows, as text."""

    height: int
    width: int
    """The size of the whole."""
    columns: list[KeptColumn]


class Move(Part):
    """A morsel enters a pipe, or leaves it. One whose receiver has finished is dropped."""

    kind: MoveKind
    phase: NonNegativeInt
    """An index into the recording's `phases`."""
    t_ns: int
    pipe: str
    morsel: int
    """How many morsels had entered the pipe before this one."""
    lane: int | None = None
    seq: int
    """A pipe may renumber a morsel, so this can differ between its two moves."""
    rows: int
    consume_token: bool = False
    """Whether a producer waits for this morsel to be consumed."""
    stop_requested: bool = False
    """Whether a consumer has stopped its source token."""
    first_row: NonNegativeInt | None = None
    """Where its rows begin among the pipe's kept rows, if any of them is there."""


class Kept(Part):
    rows_per_pipe: int
    pipes: dict[str, KeptRows]
    """The first rows of each pipe that carried any."""
    moves: list[Move] | None = None
    """In the order in which they happened. None if there were too many."""
