"""Giving findings their fixes: edits where they are safe, and else code to put in by hand."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from textwrap import dedent
from typing import NamedTuple

from planscope.analysis.findings import findings_of
from planscope.analysis.findings.finding import Edit, Finding, Fix
from planscope.analysis.findings.memory import nodes_ahead
from planscope.analysis.findings.plan import Plan
from planscope.analysis.operators import is_operation, is_row_by_row
from planscope.analysis.units import plural
from planscope.fixes.catalog import FEWER_ROWS, SQL_FIXERS, cause_of, fixers_ahead, fixers_for
from planscope.fixes.examples import example_for
from planscope.fixes.fixers.pieces import more_pieces
from planscope.fixes.python.chains import Call, call_at
from planscope.fixes.python.helpers import is_in_pieces
from planscope.fixes.python.layout import CannotEditError
from planscope.fixes.python.project import Project
from planscope.fixes.reconstruct import step_code
from planscope.fixes.site import Fixer, Remedy, Site, Use
from planscope.fixes.sql import SqlSite
from planscope.fixes.texts import edited, has_changed, overlap, source_texts, unified
from planscope.recording.model import Node, Recording, Source, Step

_MADE_UP = "the step.py"
_BY_HAND = (
    "It is written from the plan, with `lf` for the step's input, so keep any other arguments of yours."
)


class _Proposal(NamedTuple):
    remedy: Remedy
    edits: list[Edit]


def findings_with_fixes(recording: Recording, texts: Mapping[str, str] | None = None) -> list[Finding]:
    """The recording's findings, each with its fix if one is known.

    `texts` are the user's files by name. Without it, only a query that this process ran has its source at
    hand: no file is read because a recording names it.
    """
    return Fixes([recording], texts).findings(recording)


class Fixes:
    """The fixes for the queries of one run. A line that several of them share must suit them all."""

    def __init__(
        self,
        recordings: Sequence[Recording],
        texts: Mapping[str, str] | None = None,
        *,
        from_disk: bool = False,
    ) -> None:
        self._recordings, self._given, self._from_disk = recordings, texts, from_disk

    @cached_property
    def _all_texts(self) -> dict[str, str]:
        if self._given is None:
            return source_texts(self._recordings, from_disk=self._from_disk)
        return {name: unified(text) for name, text in self._given.items()}

    @cached_property
    def changed_files(self) -> list[str]:
        """Those whose text is no longer the recorded one. They get no edits."""
        return [
            name
            for name, text in self._all_texts.items()
            if any(name in each.file_digests and has_changed(each, name, text) for each in self._recordings)
        ]

    @property
    def texts(self) -> dict[str, str]:
        """The files to which the edits apply. A module that only spells out an expression is among them."""
        return {file.name: file.text for file in self._project.files} | self._unchanged

    @cached_property
    def _unchanged(self) -> dict[str, str]:
        recorded = {name for each in self._recordings for name in each.file_digests} - set(self.changed_files)
        return {name: text for name, text in self._all_texts.items() if name in recorded}

    @cached_property
    def _project(self) -> Project:
        return Project(self._unchanged, reads_imports=self._from_disk, changed=self.changed_files)

    @cached_property
    def _plans(self) -> dict[int, Plan]:
        return {id(each): Plan(each) for each in self._recordings}

    @cached_property
    def _nodes_by_place(self) -> dict[tuple[object, ...], list[Use]]:
        found: dict[tuple[object, ...], list[Use]] = {}
        for plan in self._plans.values():
            places = {step.id: _place(step.source) for step in plan.recording.steps if step.source}
            for node in plan.nodes.values():
                for place in {places[id] for id in node.steps if id in places}:
                    found.setdefault((*place, node.family), []).append((plan, node))
        return found

    def findings(self, recording: Recording) -> list[Finding]:
        """Of one of the run's recordings."""
        return [self._with_fix(self._plans[id(recording)], finding) for finding in findings_of(recording)]

    def _with_fix(self, plan: Plan, finding: Finding) -> Finding:
        node = plan.nodes.get(finding.node or "")
        if finding.source and finding.source.is_sql:
            proposal = self._for_sql(plan, finding, node) if node else None
            return self._edited(finding, proposal) if proposal else finding
        if node and (fixers := fixers_for(plan, finding, node)):
            node = _culprit(plan, node)
            is_setting = cause_of(plan, finding) in ("morsel", "file")
            if proposal := self._in_source(plan, node, fixers, at_the_end=is_setting):
                if finding.rule == "out-of-memory" and not is_setting:
                    proposal = self._with_later_steps(plan, node, proposal)
                is_inferred = not is_setting and node.source is not None and node.source.inferred
                return self._edited(finding, proposal, is_inferred=is_inferred)
            if any(
                is_in_pieces(call) for _, call in self._calls(_likeliest_first(node, plan.recording.steps))
            ):
                return finding
            if made_up := _in_made_up_code(
                plan, node, fixers, "collect()" if is_setting else step_code(plan, node)
            ):
                return _by_hand(finding, *made_up, f"{self._why_no_edit(finding.source)} {_BY_HAND}")
        if example := example_for(plan, finding, node):
            return _by_hand(finding, *example, "It changes more than one step, so it is left to you.")
        return finding

    def _why_no_edit(self, source: Source | None) -> str:
        if source and source.file in self.changed_files:
            return "The file has changed since it was recorded."
        if source and source.file in self._unchanged:
            return "The code does not show that an edit would be safe for each of its uses."
        if (
            source
            and not self._from_disk
            and any(source.file in each.file_digests for each in self._recordings)
        ):
            return "The source was not read. `planscope fix` reads it, and may be able to make the edit."
        return "The source is not at hand."

    def _edited(self, finding: Finding, proposal: _Proposal, *, is_inferred: bool = False) -> Finding:
        if is_inferred:
            code = _changed_code(self.texts, proposal.edits, with_definitions=True)
            return _by_hand(finding, proposal.remedy, code, "The line is only inferred, so it is not edited.")
        fix = Fix(**proposal.remedy._asdict(), edits=proposal.edits)
        return finding.model_copy(update={"fix": fix, "rewrite": _changed_code(self.texts, proposal.edits)})

    def _for_sql(self, plan: Plan, finding: Finding, node: Node) -> _Proposal | None:
        file = finding.source.file if finding.source else ""
        for fixer in SQL_FIXERS.get(finding.rule, ()) if file in self._unchanged else ():
            if found := fixer(SqlSite(plan, node, file, self.texts[file])):
                return _Proposal(*found)
        return None

    def _in_source(
        self, plan: Plan, node: Node, fixers: Sequence[Fixer], *, at_the_end: bool = False
    ) -> _Proposal | None:
        steps = plan.recording.steps
        for step, call in self._calls(steps[-1:] if at_the_end else _likeliest_first(node, steps)):
            assert step.source
            alike = self._nodes_by_place.get((*_place(step.source), node.family), [])
            elsewhere = [use for use in alike if not (use[0] is plan and step.id in use[1].steps)]
            site = Site(plan, node, call, elsewhere)
            if is_in_pieces(call) and not at_the_end:
                return _first_of([more_pieces], site) if set(fixers) & set(FEWER_ROWS) else None
            if proposal := _first_of(fixers, site):
                return proposal
        return None

    def _calls(self, steps: Sequence[Step]) -> Iterator[tuple[Step, Call]]:
        for step in steps:
            if step.source and (call := call_at(self._project, step.source, step.method)):
                yield step, call

    def _with_later_steps(self, plan: Plan, node: Node, proposal: _Proposal) -> _Proposal:
        """The steps that would fill memory next, with the same rows, are mended in the same round."""
        remedy, edits = proposal
        count = 0
        for later in nodes_ahead(plan, node):
            is_placed = later.source is not None and not later.source.inferred
            more = self._in_source(plan, later, fixers_ahead(later)) if is_placed else None
            if more is None or not more.remedy.keeps_result or set(more.edits) <= set(edits):
                continue
            if any(overlap(one, other) for one in edits for other in more.edits):
                continue
            edits, count = [*dict.fromkeys([*edits, *more.edits])], count + 1
            if remedy.effect == "same" and more.remedy.effect == "order":
                remedy = more.remedy._replace(idea=remedy.idea)
        if count:
            also = f"It also mends {plural(count, 'later step')} that would hold every row too."
            remedy = remedy._replace(idea=f"{remedy.idea} {also}")
        return _Proposal(remedy, edits)


def _place(source: Source) -> tuple[object, ...]:
    return source.file, source.end_line, source.end_column


def _culprit(plan: Plan, node: Node) -> Node:
    """A multiplexer keeps its rows for a step that needs them all first, and that step is the one to mend."""
    if not is_operation(node, "multiplexer"):
        return node
    readers = (each for first in plan.consumers(node) for each in (first, *plan.chain_after(first)))
    return next((each for each in readers if not is_row_by_row(each) and not is_operation(each, "zip")), node)


def _likeliest_first(node: Node, steps: Sequence[Step]) -> list[Step]:
    own = [step for step in steps if step.id in node.steps]
    line = node.source and (node.source.file, node.source.line)
    return sorted(own, key=lambda step: step.source is None or (step.source.file, step.source.line) != line)


def _first_of(fixers: Sequence[Fixer], site: Site) -> _Proposal | None:
    """The first edit that keeps the result, or else the first of all."""
    proposals = []
    for proposal in _proposals(fixers, site):
        if proposal.remedy.keeps_result:
            return proposal
        proposals.append(proposal)
    return proposals[0] if proposals else None


def _proposals(fixers: Sequence[Fixer], site: Site) -> Iterator[_Proposal]:
    for fixer in fixers:
        fresh = replace(site, _editors={})
        try:
            if remedy := fixer(fresh):
                yield _Proposal(remedy, fresh.edits())
        except (CannotEditError, RecursionError):  # Generated code can be nested beyond any limit.
            continue


def _in_made_up_code(
    plan: Plan, node: Node, fixers: Sequence[Fixer], step: str | None
) -> tuple[Remedy, str] | None:
    if step is None:
        return None
    head = f"import {'morselflow' if plan.recording.engine.name == 'morselflow' else 'polars'} as pl\n"
    text = f"{head}\nlf = (\n    lf\n    .{step}\n)\n"
    if step.startswith(("collect(", "sink_")):
        text = f"{head}\nlf.{step}\n"
    project = Project({_MADE_UP: text}, reads_imports=False)
    calls = (each for file in project.files for each in file.parents if isinstance(each, ast.Call))
    first = next(
        (each for each in calls if getattr(getattr(each.func, "value", None), "id", None) == "lf"), None
    )
    proposal = first and _first_of(fixers, Site(plan, node, Call(project, first)))
    if not proposal:
        return None
    return proposal.remedy, edited(text, proposal.edits).removeprefix(head).strip("\n")


def _by_hand(finding: Finding, remedy: Remedy, code: str, reason: str) -> Finding:
    fix = Fix(**remedy._asdict(), edits=[], why_no_edit=reason)
    return finding.model_copy(update={"fix": fix, "rewrite": code})


def _changed_code(texts: Mapping[str, str], edits: Sequence[Edit], *, with_definitions: bool = False) -> str:
    """The lines that the edits touch, as they then read."""
    parts = [edit.text.strip("\n") + "\n" for edit in edits if edit.is_definition and with_definitions]
    own = sorted((edit for edit in edits if not edit.is_definition), key=lambda edit: (edit.file, edit.start))
    while own:
        group = [own.pop(0)]
        while own and own[0].file == group[0].file and own[0].line <= group[-1].end_line + 1:
            group.append(own.pop(0))
        text = texts[group[0].file]
        new = edited(text, group).split("\n")
        after = len(text.split("\n")) - group[-1].end_line
        parts.append(dedent("\n".join(new[group[0].line - 1 : len(new) - after])).strip("\n"))
    return "\n".join(parts)
