"""Fixes for a terminal: what each does, what running it showed, and the edits as a diff."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from planscope.fixes.choosing import Offer
from planscope.fixes.texts import diff_lines
from planscope.fixes.verify import Verdict
from planscope.recording.sources import place_text
from planscope.render.terminal.findings import Paragraph, code_lines, fix_paragraph
from plantext import printable

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def offer_text(number: int, offer: Offer, verdict: Verdict | None, remark: str | None) -> RenderableType:
    """One fix under the finding that it answers. `remark` says why it is not among the edits."""
    first = offer.findings[0]
    rules = ", ".join(dict.fromkeys(each.rule for each in offer.findings))
    place = place_text(first.source) if first.source else ""
    parts: list[RenderableType] = [
        Text.assemble(f"{number}. ", (rules, "bold yellow"), "  ", (printable(place), "dim")),
        Paragraph(Text(printable(first.title) + ".", "bold")),
        fix_paragraph(offer.fix),
    ]
    if offer.status in ("by-hand", "needs-rule"):
        parts += code_lines(first.rewrite or "")
    if verdict:
        first_sentence, *others = map(printable, verdict.sentences)
        label = ("Measured: ", "bold green" if verdict.keeps_result else "bold red")
        parts += [
            Paragraph(Text.assemble(label, first_sentence)),
            *(Paragraph(Text(each)) for each in others),
        ]
    if remark:
        parts.append(Paragraph(Text.assemble(("Left out: ", "bold"), remark)))
    return Group(*parts, Text())


def diff_text(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    """The lines of a unified diff, each with its colour."""
    for name, text in after.items():
        for line in diff_lines(short_name(name), before[name], text):
            yield "\t".join(map(printable, line.split("\t"))), _STYLES.get(line[:1])


def short_name(file: str) -> str:
    """The file's path from the working directory, if it lies within that."""
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file
