"""What a rule is: a check of a plan, and what that check needs of a recording."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.recording.model import Recording, Reported

Check = Callable[[Plan], Iterator[Diagnostic]]
Need = Literal["run", "audit"] | Reported
"""That the query was run or audited, or that the engine reports a kind of metric for a run."""


@dataclass(frozen=True)
class Rule:
    """A check, under the name that its findings have."""

    name: str
    needs: tuple[Need, ...]
    check: Check
    varies: bool = False
    """Whether timing can decide if it fires, so that two runs of the same query may differ."""
    on_results: bool = False
    """Whether it is about a result that may be wrong. Such findings come before those on speed."""

    def unmet_needs(self, recording: Recording) -> list[Need]:
        """What the recording lacks. The rule is checked only if that is nothing."""
        if recording.outcome.status == "not-run":
            return ["run"] if self.needs else []
        met = {"run", *recording.engine.reports, *(["audit"] if recording.audit else [])}
        return [need for need in self.needs if need not in met]


def rule(
    *, needs: tuple[Need, ...] = (), varies: bool = False, on_results: bool = False
) -> Callable[[Check], Rule]:
    """Make a function a rule, named after it. One that needs nothing is checked on a plan alone too."""
    return lambda check: Rule(check.__name__.replace("_", "-"), needs, check, varies, on_results)
