"""What a claim can say of a run's findings, and of the steps that an audit counted."""

from collections.abc import Mapping
from functools import cached_property

from planscope.analysis.findings import RULE_NAMES, Finding
from planscope.fixes import findings_with_fixes
from planscope.lessons.lesson import NoValueError, Value
from planscope.recording.model import Recording, Step
from plantext import did_you_mean, listing


class Diagnosis:
    """The findings and the steps of one run, by the names that claims use."""

    def __init__(self, recording: Recording, files: Mapping[str, str]) -> None:
        """`files` holds the query's text, from which fixes are made."""
        self._recording, self._files = recording, files

    @cached_property
    def _findings(self) -> list[Finding]:
        return findings_with_fixes(self._recording, self._files)

    def rules(self) -> list[str]:
        """The rules that fired, in alphabetical order, since their ranks depend on times."""
        return sorted({finding.rule for finding in self._findings}) or ["none"]

    def of_finding(self, rule: str) -> dict[str, Value | None]:
        """The figures of a rule's one finding."""
        found = [finding for finding in self._findings if finding.rule == rule]
        if len(found) != 1:
            hint = "" if rule in RULE_NAMES else did_you_mean(rule, RULE_NAMES)
            raise NoValueError(f'{len(found) or "no"} findings of the rule "{rule}"{hint and "."}{hint}')
        [finding] = found
        return {
            "node": {finding.node} if finding.node else set(),
            "title": finding.title,
            "evidence": finding.evidence,
            "fix": finding.fix.effect if finding.fix else "none",
            "rewrite": finding.rewrite,
        }

    def of_step(self, name: str) -> dict[str, Value | None]:
        """The counts of the one step that has this method or id."""
        step = self._step(name)
        if step.rows is None:
            raise NoValueError('no counts of steps. They need the setting "audit: yes"')
        values: dict[str, Value | None] = {"rows": step.rows, "nulls made": sum(step.nulls_made.values())}
        sides = {"left": step.join.left, "right": step.join.right} if step.join else {}
        for which, side in sides.items():
            for count in ("rows", "repeated", "unmatched", "null_keys", "duplicate_keys"):
                values[f"{which} {count}"] = getattr(side, count)
            values[f"{which} repeated keys"] = side.samples.repeated if side.samples else None
            values[f"{which} unmatched keys"] = side.samples.unmatched if side.samples else None
        return values

    def _step(self, name: str) -> Step:
        steps = self._recording.steps
        named = [step for step in steps if name in (step.id, step.method.lower())]
        if len(named) != 1:
            known = listing(f"{step.method} ({step.id})" for step in named or steps)
            raise NoValueError(
                f'several steps "{name}": {known}' if named else f'no step "{name}", only {known}'
            )
        return named[0]
