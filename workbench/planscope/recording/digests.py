"""What a Recording keeps of a result, on request, so that another run's can be compared with it.

It is data: whoever can guess a small result can check the guess against its digest.
"""

from pydantic import Field

from planscope.recording.part import Part
from planscope.recording.urls import UserText

Point = tuple[float, float]


class FloatSums(Part):
    """The floats of one column, as a point that moves in step with a change in any of them."""

    count: int
    is_single: bool = False
    """Whether some are Float32, which is less exact."""
    sum: Point
    small_sum: Point | None = None
    """A point that small changes move further, if all the floats are close to 0."""


class ColumnDigest(Part):
    """One column, whatever the order of its values."""

    name: UserText
    type: UserText
    hash: str
    """Of all but the sizes of its floats."""
    floats: FloatSums | None = None


class RowSums(Part):
    """Whole rows. `hash` and `sum` are as for a column."""

    hash: str
    sum: Point


class Digest(Part):
    """One result of a query: a frame that it returned, or what a sink wrote."""

    target: UserText | None = None
    """The path that the sink was given."""
    problem: UserText | None = None
    """Why no digest could be made. The fields below are then empty."""
    rows: int | None = None
    columns: list[ColumnDigest] = Field(default_factory=list)
    in_any_order: RowSums | None = None
    in_order: RowSums | None = None
