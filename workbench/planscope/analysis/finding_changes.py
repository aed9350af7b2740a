"""Which findings came and went between two runs of a query."""

import re
from collections.abc import Callable, Hashable, Mapping

from pydantic import BaseModel

from planscope.analysis.bounds import is_cut_short
from planscope.analysis.findings import RESULT_RULES, Finding, findings_of, ignored_findings, unchecked_rules
from planscope.recording.model import Recording

_FIGURE = re.compile(r"\b(at least )?\d[\d,.]*( [kMGT]?B\b)?")


class FindingChanges(BaseModel):
    """The findings that only one of two runs has."""

    findings_gone: list[Finding] = []
    findings_new: list[Finding] = []
    findings_only_before: list[Finding] = []
    findings_only_after: list[Finding] = []
    """The other run could not have shown these: it ended early, lacks the figures or had another engine."""


def finding_changes(a: Recording, b: Recording, pairs: Mapping[str, str]) -> FindingChanges:
    """`pairs` gives the partner in `b` of each node of `a`. A finding that a comment accepts is not gone."""
    before, after = findings_of(a), findings_of(b)
    accepted = ignored_findings(b)
    before, rest = _unpaired(
        before,
        [*after, *accepted],
        lambda finding: (finding.rule, finding.node and pairs.get(finding.node, "")),
        lambda finding: (finding.rule, finding.node),
    )
    # An edit nearby may have moved the work to a node of another kind.
    before, rest = _unpaired(before, rest, gist_of, gist_of)
    before, rest = _unpaired(before, rest, _advice_at_line, _advice_at_line)
    after = [finding for finding in rest if finding not in accepted]
    return FindingChanges(
        findings_gone=[each for each in before if _would_show(b, each, a)],
        findings_new=[each for each in after if _would_show(a, each, b)],
        findings_only_before=[each for each in before if not _would_show(b, each, a)],
        findings_only_after=[each for each in after if not _would_show(a, each, b)],
    )


def gist_of(finding: Finding) -> tuple[str, str]:
    """Its rule and its title, without the figures that differ from run to run."""
    return finding.rule, _FIGURE.sub("", finding.title)


def _advice_at_line(finding: Finding) -> Hashable:
    """A finding with no line is like no other."""
    source = finding.source
    return (finding.rule, finding.advice, source.file, source.line) if source else object()


def _unpaired(
    ones: list[Finding],
    others: list[Finding],
    key_of_one: Callable[[Finding], Hashable],
    key_of_other: Callable[[Finding], Hashable],
) -> tuple[list[Finding], list[Finding]]:
    """What is left of both lists, once each finding has cancelled one of the other's with an equal key."""
    waiting: dict[Hashable, list[int]] = {}
    for index, other in enumerate(others):
        waiting.setdefault(key_of_other(other), []).append(index)
    left = []
    for one in ones:
        if partners := waiting.get(key_of_one(one)):
            partners.pop(0)
        else:
            left.append(one)
    return left, [others[index] for index in sorted(at for each in waiting.values() for at in each)]


def _would_show(run: Recording, finding: Finding, found_in: Recording) -> bool:
    """Whether the lack of the finding in `run` means that the fault is not there."""
    if finding.rule in RESULT_RULES and found_in.audit and (run.audit is None or run.audit.failed):
        return False
    is_like = run.engine.name == found_in.engine.name and bool(run.nodes)
    return is_like and not is_cut_short(run) and finding.rule not in unchecked_rules(run)
