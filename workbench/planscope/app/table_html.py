"""What a reader made of a table, as HTML: its facts, its warnings and its first rows."""

from html import escape

from planscope.analysis.operators import is_scan
from planscope.analysis.units import plural
from planscope.capture.morselflow.preview import Preview
from planscope.recording.model import Node
from planscope.recording.operators import Scan
from planscope.worker.messages import Finished
from plantext import printable, rows


def heading(name: str, origin: str) -> str:
    return f'<p class="table-name"><b>{_text(name)}</b> {_text(origin)}</p>'


def preview_html(finished: Finished) -> str:
    recording = finished.recording
    scan = next((node for node in recording.nodes if is_scan(node)), None)
    parts = [_summary(scan)] if scan else []
    parts.append(warnings_html(finished.warnings))
    if recording.outcome.message:
        parts.append(notice(recording.outcome.message.partition("\n")[0], "failed"))
        if scan and scan.columns:
            parts.append(f"<p>{_text(', '.join(f'{n} ({t})' for n, t in scan.columns.items()))}</p>")
    return "".join([*parts, *map(_grid, finished.results)])


def warnings_html(texts: list[str]) -> str:
    """What the run's scans warned of, as HTML."""
    notices = "".join(notice(text, "doubt") for text in texts)
    return notices and f'<div class="run-warnings">{notices}</div>'


def _summary(scan: Node) -> str:
    table = scan.traits.table
    facts = [rows(table.rows)] if table and table.rows is not None else []
    facts.append(plural(len(scan.columns or ()), "column"))
    facts += scan.op.detected if isinstance(scan.op, Scan) else []
    return f'<p class="table-facts">{_text(" · ".join(facts))}</p>'


def _grid(preview: Preview) -> str:
    def cell(tag: str, numeric: bool, content: str) -> str:
        return f'<{tag} class="number">{content}</{tag}>' if numeric else f"<{tag}>{content}</{tag}>"

    columns = preview.columns
    head = "".join(
        cell("th", each.numeric, f"{escape(each.name)}<small>{escape(each.type)}</small>") for each in columns
    )
    body = "".join(
        "<tr>"
        + "".join(
            cell("td", each.numeric, "<i>null</i>" if text is None else escape(text))
            for each, text in zip(columns, texts, strict=True)
        )
        + "</tr>"
        for texts in zip(*(each.cells for each in columns), strict=True)
    )
    cut = f"<p>The first {len(columns)} columns.</p>" if len(columns) < preview.width else ""
    return f'<div class="first-rows" tabindex="0"><table><tr>{head}</tr>{body}</table></div>{cut}'


def notice(text: str, kind: str) -> str:
    return f'<p class="table-notice {kind}">{_text(text)}</p>'


def _text(text: str) -> str:
    return escape(printable(text))
