"""Which of a run's fixes to make together, and the files as they then read."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from planscope.analysis.findings.finding import Edit, Finding, Fix
from planscope.fixes.texts import edited, overlap


class Offer(NamedTuple):
    """One fix, with the findings that it answers."""

    findings: list[Finding]
    fix: Fix
    status: Literal["chosen", "needs-rule", "overlaps", "by-hand"]


def offers_for(findings: Iterable[Finding], rules: Collection[str] = ()) -> list[Offer]:
    """The fixes in the findings' order, each once. Naming `rules` chooses theirs, whatever their effect.

    A line that several queries share has the same fix in each, and the most cautious label counts.
    """
    alike: dict[object, list[Finding]] = {}
    for finding in findings:
        if finding.fix and (not rules or finding.rule in rules):
            alike.setdefault(tuple(finding.fix.edits) or finding.rewrite, []).append(finding)
    offers, taken = [], list[Edit]()
    for group in alike.values():
        fix = min((each.fix for each in group if each.fix), key=lambda each: each.keeps_result)
        if not fix.edits:
            offers.append(Offer(group, fix, "by-hand"))
        elif any(_collide(one, other) for one in fix.edits for other in taken):
            offers.append(Offer(group, fix, "overlaps"))
        elif fix.keeps_result or rules:
            offers.append(Offer(group, fix, "chosen"))
            taken += fix.edits
        else:
            offers.append(Offer(group, fix, "needs-rule"))
    return offers


def _collide(one: Edit, other: Edit) -> bool:
    is_same_place = (one.file, one.start, one.end) == (other.file, other.start, other.end)
    return overlap(one, other) or (is_same_place and not (one.is_definition or other.is_definition))


def edited_texts(texts: Mapping[str, str], edits: Sequence[Edit]) -> dict[str, str]:
    """The new text of each file that the edits change."""
    files = dict.fromkeys(edit.file for edit in edits)
    return {name: edited(texts[name], [edit for edit in edits if edit.file == name]) for name in files}
