"""What a picture writes in a node's box: its kind and detail, and below them its figures."""

import html
from collections.abc import Sequence

from morselflow.dot import shown_lines
from planscope.analysis.figures import NodeFigures
from planscope.render.folds import with_plain_spaces
from plantext import printable

_BAR_WIDTH = 120
_BAR_COLOURS = ("#c2410c", "#d9dde3")
_QUIET = "#4b5563"


def label_with_figures(title: str, lines: Sequence[str], figures: NodeFigures, remarks: Sequence[str]) -> str:
    """An HTML-like label. A figure that is not known is left out."""
    rows = [_row(f"<B>{as_markup(title) or ' '}</B>", size=14)]
    rows += [_row(as_markup(line), size=10, face="Monospace") for line in shown_lines(lines) if line]
    memory = figures.memory and f"memory {figures.memory}"
    if numbers := " · ".join(filter(None, (figures.time, figures.percent, memory))):
        rows.append(_row(f"<B>{as_markup(numbers)}</B>", size=12))
    if figures.share is not None:
        rows.append(_bar(figures.share))
    rows += [_row(as_markup(line), size=11, colour=_QUIET) for line in (figures.place, *remarks) if line]
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="1">{"".join(rows)}</TABLE>>'


def as_markup(text: str) -> str:
    """Graphviz expands backslash escapes in an HTML-like label too."""
    return html.escape(printable(with_plain_spaces(text), 200), quote=False).replace("\\", "\\\\")


def _row(markup: str, *, size: int, face: str = "Helvetica", colour: str = "black") -> str:
    return f'<TR><TD><FONT FACE="{face}" POINT-SIZE="{size}" COLOR="{colour}">{markup}</FONT></TD></TR>'


def _bar(share: float) -> str:
    """It has the same length in every box, so that bars can be compared."""
    filled = round(share * _BAR_WIDTH)
    cells = [
        f'<TD WIDTH="{width}" HEIGHT="7" FIXEDSIZE="TRUE" BGCOLOR="{colour}"></TD>'
        for width, colour in zip((filled, _BAR_WIDTH - filled), _BAR_COLOURS, strict=True)
        if width
    ]
    shape = f'WIDTH="{_BAR_WIDTH}" HEIGHT="7" FIXEDSIZE="TRUE" BORDER="0" CELLSPACING="0" CELLPADDING="0"'
    return (
        f'<TR><TD CELLPADDING="2"><TABLE ALIGN="CENTER" {shape}><TR>{"".join(cells)}</TR></TABLE></TD></TR>'
    )
