"""The change in a figure from one run to another, and when no change may be claimed."""

from collections.abc import Iterable

from pydantic import BaseModel, computed_field

from planscope.analysis.bounds import ENDINGS
from planscope.analysis.units import ratio
from planscope.recording.model import Status

_MANY_TIMES_MORE = 3
_MANY_TIMES_LESS = 10


class Change(BaseModel):
    """A figure in each run. It is None where it is unknown, or where the node is not."""

    before: int | None
    after: int | None
    is_comparable: bool = True
    """False if a run ended early, or the engines differ. The figures are then only shown side by side."""

    @property
    def delta(self) -> int | None:
        """After less before, if both are known."""
        return None if self.before is None or self.after is None else self.after - self.before

    @computed_field  # type: ignore[prop-decorator]
    @property
    def relative(self) -> str | None:
        """Such as "+12%", or for a large change a factor, as "÷1,154". "-100%" means that nothing is left."""
        if not (self.is_comparable and self.before) or self.after is None:
            return None
        if self.after >= _MANY_TIMES_MORE * self.before:
            return f"×{ratio(self.after / self.before)}"  # noqa: RUF001
        if 0 < _MANY_TIMES_LESS * self.after <= self.before:
            return f"÷{ratio(self.before / self.after)}"
        percent = round(100 * (self.after - self.before) / self.before)
        return f"{percent:+}%" if percent else None


def why_not_comparable(statuses: tuple[Status, Status], engines: tuple[str, str]) -> str | None:
    """A sentence, if the difference between two runs' figures would say nothing about a change of code."""
    first, second = map(ENDINGS.get, statuses)
    if first and second:
        return "Neither run finished. Their figures are lower bounds, so no gain or loss is worked out."
    if first or second:
        which = f"first run {first}" if first else f"second run {second}"
        return f"The {which}. Its figures are lower bounds, so no gain or loss is worked out."
    if engines[0] != engines[1]:
        return f"The engines differ, {engines[0]} and {engines[1]}, so no gain or loss is worked out."
    return None


def total(values: Iterable[int | None]) -> int | None:
    """The sum, if there are figures and all of them are known."""
    known = list(values)
    return None if None in known or not known else sum(value or 0 for value in known)
