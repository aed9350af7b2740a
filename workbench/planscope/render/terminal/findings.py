"""Findings for a terminal. Users' text goes in as `Text`, which is never markup."""

import re
from collections.abc import Iterator, Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.text import Text

from planscope.analysis.bounds import at_least, is_cut_short, lower_bounds_remark
from planscope.analysis.figures import percent
from planscope.analysis.findings import Finding
from planscope.analysis.findings.finding import Fix
from planscope.analysis.times import unattributed
from planscope.analysis.units import duration, plural
from planscope.recording.model import Node, Recording
from planscope.recording.sources import place_text
from planscope.render.terminal.times import unattributed_remark
from plantext import printable

_INDENT = "   "
_MAX_WIDTH = 100


class Paragraph:
    """Indented prose, wrapped to a width that can be read even where the output has none."""

    def __init__(self, text: Text) -> None:
        self._text = text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for line in self._text.wrap(console, max(min(options.max_width, _MAX_WIDTH) - len(_INDENT), 1)):
            line.rstrip()
            yield Text(_INDENT) + line


def findings_text(findings: Sequence[Finding], recording: Recording) -> RenderableType:
    """The findings of one run under a heading, and what their figures leave out."""
    remarks = [lower_bounds_remark(recording), unattributed_remark(recording)]
    footer = [part for remark in remarks if remark for part in (Text(), Text(remark))]
    if not findings:
        return Group(Text("No findings."), *footer)
    is_ranked = len(findings) > 1 and findings[0].cost_ns is not None
    heading = plural(len(findings), "finding") + (", the costliest first" if is_ranked else "")
    return Group(Text(heading, "bold"), numbered_findings(findings, recording), *footer)


def numbered_findings(
    findings: Sequence[Finding], recording: Recording, first: int = 1, said: dict[str, int] | None = None
) -> RenderableType:
    """Each finding after an empty line.

    Queries that are built on one frame each have that frame's findings. Calls that share a `said` spell such
    a finding out once, and refer to its number afterwards.
    """
    parts: list[RenderableType] = []
    nodes = {node.id: node for node in recording.nodes}
    placed = {step.id for step in recording.steps if step.source}
    busy = sum(node.metrics.busy_ns or 0 for node in recording.nodes)
    rest = unattributed(recording).run_ns or 0
    for number, finding in enumerate(findings, first):
        place = _place(finding, nodes.get(finding.node or ""), is_own=finding.step in placed)
        parts += [
            Text(),
            Text.assemble(f"{number}. ", (finding.rule, "bold yellow"), "  ", (printable(place), "dim")),
        ]
        if said is not None:
            earlier = said.setdefault(finding.model_dump_json(exclude={"node", "step", "burdens"}), number)
            if earlier < number:
                parts.append(Paragraph(Text(f"The same as {earlier}.")))
                continue
        parts += [
            Paragraph(Text(printable(finding.title) + ".", "bold")),
            Paragraph(Text(printable(finding.evidence))),
            *_cost(finding, recording, busy, rest),
            Paragraph(Text.assemble(("Try: ", "bold green"), printable(finding.advice))),
        ]
        if finding.fix:
            parts.append(fix_paragraph(finding.fix))
        parts += code_lines(_without_functions(finding.rewrite)) if finding.rewrite else []
    return Group(*parts)


def fix_paragraph(fix: Fix) -> RenderableType:
    """What a fix does, what becomes of the result, and why it is to be made by hand if it is."""
    sentences = " ".join(filter(None, [fix.idea, fix.difference, fix.why_no_edit]))
    return Paragraph(
        Text.assemble(("Fix: " if fix.edits else "By hand: ", "bold green"), printable(sentences))
    )


def _without_functions(code: str) -> str:
    """Those that a fix adds may be longer than all the findings together."""
    return re.sub(
        r"^def (\w+)\(.*?\n\n+(?=\S)",
        r"def \1(...): ...  # `planscope fix` prints it\n",
        code,
        flags=re.DOTALL | re.MULTILINE,
    )


def code_lines(code: str) -> list[Text]:
    """Indented below a paragraph."""
    return [Text((_INDENT * 2 + printable(line.expandtabs(4))).rstrip(), "cyan") for line in code.split("\n")]


def _place(finding: Finding, node: Node | None, *, is_own: bool) -> str:
    name = f"{node.family} {node.id}" if node else ""
    if finding.source is None:
        return name
    place = place_text(finding.source)
    return f"{name} {place if is_own or (node and node.source) else f'in the query {place}'}".lstrip()


def _cost(
    finding: Finding, recording: Recording, busy: int, unattributed_ns: int
) -> Iterator[RenderableType]:
    if finding.cost_ns is not None and busy:
        where = (
            f"and {plural(len(finding.burdens), 'other')} that it gives work to" if finding.burdens else ""
        )
        cost = f"{at_least(recording)}{duration(finding.cost_ns)} in this node {where}".rstrip()
        if not is_cut_short(recording):
            whole = "busy and unattributed time" if unattributed_ns else "busy time"
            cost += f", {percent(finding.cost_ns / (busy + unattributed_ns))} of this query's {whole}"
        yield Paragraph(Text.assemble(("Cost: ", "bold"), f"{cost}."))
