"""Proving a fix: running the query with and without it, and comparing the results, times and peak memory."""

import filecmp
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple

import pyarrow as pa
from pydantic import BaseModel

from morselflow.exceptions import PolarsError
from planscope.analysis.units import duration, size
from planscope.data.comparing.compare import compare_results
from planscope.data.comparing.results import Result, result_of
from planscope.data.frames import FrameError

RUNS = 3
"""Of each version. Their spread is the noise."""
_LEAST_SHARE = 0.1
_LEAST_NS = 5_000_000
_LEAST_BYTES = 5_000_000

Texts = Mapping[str, str]
"""A version of the query: the text of each file that differs from the original."""
Agreement = Literal["same", "reordered", "different"]


class Trial(BaseModel):
    """One run of one version, in a process of its own."""

    error: str | None = None
    wall_ns: int = 0
    peak_bytes: int = 0
    """How far the process grew."""
    results: list[Path] = []
    """Arrow files with the frames that the query gave."""
    sinks: list[Path] = []
    """The files that it wrote, in the scratch folder."""


class Change(BaseModel):
    """One figure of both versions, each as the median of its runs."""

    before: int
    after: int
    noise: int
    """The larger spread between the runs of one version."""
    direction: Literal["less", "more"] | None
    """None unless the change stands out from the noise."""


class Verdict(BaseModel):
    """What running both versions showed."""

    result: Agreement | Literal["unstable", "failed"]
    """It is `unstable` if the original's own runs give different values, so that nothing can be proven."""
    helps: bool = False
    time: Change | None = None
    memory: Change | None = None
    sentences: list[str]

    @property
    def keeps_result(self) -> bool:
        """Whether the rows were the same."""
        return self.result in ("same", "reordered")


class _Compared(NamedTuple):
    agreement: Agreement
    summary: str


def prove(run: Callable[[Texts], Trial], versions: Sequence[Texts], runs: int = RUNS) -> list[Verdict]:
    """Run the original and each version in turn, so that a busy moment of the machine meets them alike."""
    trials: list[list[Trial]] = [[] for _ in range(len(versions) + 1)]
    for _ in range(runs):
        for texts, own in zip([{}, *versions], trials, strict=True):
            if not any(each.error for each in (*trials[0], *own)):
                own.append(run(texts))
    return [verdict_on(trials[0], each) for each in trials[1:]]


def verdict_on(before: Sequence[Trial], after: Sequence[Trial]) -> Verdict:
    """From the runs of the original, and those with the fix."""
    for trials, which in ((before, "The original"), (after, "The fixed query")):
        if error := next((each.error for each in trials if each.error), None):
            return Verdict(result="failed", sentences=[f"{which} failed: {error}"])
    time = _change([each.wall_ns for each in before], [each.wall_ns for each in after], _LEAST_NS)
    memory = _change([each.peak_bytes for each in before], [each.peak_bytes for each in after], _LEAST_BYTES)
    result, sentence = _result(before, after)
    sentences = [sentence, _figure("Time", time, duration), _figure("Peak memory", memory, size)]
    helps = "less" in (time.direction, memory.direction)
    if sentence_on_help := _help(time, memory) if result != "different" else None:
        sentences.append(sentence_on_help)
    return Verdict(result=result, helps=helps, time=time, memory=memory, sentences=sentences)


def _result(before: Sequence[Trial], after: Sequence[Trial]) -> tuple[Agreement | Literal["unstable"], str]:
    fixed = _worst([_compared(before[0], each) for each in after])
    if fixed.agreement == "same":
        return "same", "The result is the same."
    own = _worst([_compared(before[0], each) for each in before[1:]])
    if own.agreement == "different":
        return "unstable", "The original gives another result each time that it runs, so this proves nothing."
    if fixed.agreement == "different":
        return "different", f"The result differs. {fixed.summary}"
    if own.agreement == "reordered":
        return (
            "reordered",
            "The rows are the same. Their order varies from run to run, with or without the fix.",
        )
    return "reordered", "The rows are the same, in another order."


def _worst(comparisons: Sequence[_Compared]) -> _Compared:
    ranks = ["same", "reordered", "different"]
    return max(comparisons, key=lambda each: ranks.index(each.agreement), default=_Compared("same", ""))


def _compared(one: Trial, other: Trial) -> _Compared:
    if (len(one.results), len(one.sinks)) != (len(other.results), len(other.sinks)):
        return _Compared("different", "The two do not give as many results.")
    pairs = zip([*one.results, *one.sinks], [*other.results, *other.sinks], strict=True)
    return _worst([_compared_files(a, b, is_sink=a in one.sinks) for a, b in pairs])


def _compared_files(a: Path, b: Path, *, is_sink: bool) -> _Compared:
    if not (a.exists() and b.exists()):  # A lazy sink that is no part of the query writes nothing.
        return _Compared("same" if a.exists() == b.exists() else "different", "Only one wrote a sink's file.")
    if filecmp.cmp(a, b, shallow=False):
        return _Compared("same", "")
    try:
        results = [
            result_of(each) if is_sink else Result(pa.ipc.open_stream(each).read_all()) for each in (a, b)
        ]
        comparison = compare_results(*results, ordered=True)
    except (FrameError, PolarsError) as error:
        return _Compared("different", f"The files differ, and their rows cannot be compared: {error}")
    return _Compared(comparison.verdict, comparison.summary)


def _change(before: Sequence[int], after: Sequence[int], least: int) -> Change:
    old, new = int(median(before)), int(median(after))
    noise = max(max(each) - min(each) for each in (before, after))
    are_apart = max(after) < min(before) or max(before) < min(after)
    stands_out = are_apart and abs(new - old) > max(noise, least, _LEAST_SHARE * old)
    direction: Literal["less", "more"] = "less" if new < old else "more"
    return Change(before=old, after=new, noise=noise, direction=direction if stands_out else None)


def _figure(name: str, change: Change, unit: Callable[[int], str]) -> str:
    judged = "no clear change"
    if change.direction:
        share = f"{abs(change.after - change.before) / change.before:.0%} " if change.before else ""
        judged = f"{share}{change.direction}"
    return f"{name}: {unit(change.before)} → {unit(change.after)}, {judged} (noise {unit(change.noise)})."


def _help(time: Change, memory: Change) -> str | None:
    match time.direction, memory.direction:
        case ("less", "more") | ("more", "less"):
            gain, cost = ("time", "memory") if time.direction == "less" else ("memory", "time")
            return f"It saves {gain}, at the cost of {cost}."
        case ("less", _) | (_, "less"):
            return "It helps."
        case None, None:
            return "It does not help on this data, or by less than the noise."
    return "It does not help: on this data it makes the query worse."
