"""The figures of a run that ended early are lower bounds, so a ratio of two of them says nothing certain."""

from planscope.recording.model import Recording, Status

ENDINGS: dict[Status, str] = {
    "killed": "was killed",
    "error": "failed",
    "cancelled": "was cancelled",
    "incomplete": "breaks off",
}


def is_cut_short(recording: Recording) -> bool:
    """Whether the run began, and is not known to have finished."""
    return recording.outcome.status in ENDINGS


def at_least(recording: Recording) -> str:
    """The words to put before a figure of this run, with their space. A finished run needs none."""
    return "at least " if is_cut_short(recording) else ""


def lower_bounds_remark(recording: Recording) -> str | None:
    """A sentence to show with the figures of a run that ended early."""
    ending = ENDINGS.get(recording.outcome.status)
    return ending and f"The run {ending}, so its counts and times are lower bounds."
