"""The Tables dialog: add files or a folder, and see each table's columns and first rows."""

import re
from html import escape
from pathlib import Path
from typing import IO

import streamlit as st

from morselflow.io.formats import format_of
from morselflow.text import listing, printable, rows
from planscope.app.desk import Desk
from planscope.app.shelf import SUFFIXES, UPLOADS_PREFIX, ShelfError, first_rows_of, sql_name
from planscope.capture.preview import Preview
from planscope.recording.model import Node, Recording
from planscope.worker.client import Worker
from planscope.worker.messages import Finished

_PATIENCE_SECONDS = 120
_UPLOADS_FOLDER = re.compile(rf'[^"]*{UPLOADS_PREFIX}\w+.')
_SCAN_LINES = ("filter: ", "slice: ", "project: ")

_READ_OPTIONS: dict[str, tuple[str, dict[str | int, str]]] = {
    "encoding": ("Encoding", {name: name for name in ("cp1252", "latin-1", "utf-16", "cp1251", "shift_jis")}),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}),
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}),
    "decimal_comma": ("Decimals", {True: "1,5", False: "1.5"}),
    "null_values": ("Missing", {text: text for text in ("NA", "N/A", "n/a", "NULL", "null", "-", "?")}),
    "skip_lines": ("Skip", {count: str(count) for count in range(21)}),
    "has_header": ("Header", {False: "None"}),
}
"""For each option of the readers: its label, and those of its values."""
_FOR_NDJSON = ("encoding", "day_first")


def add(desk: Desk, file_name: str, content: IO[bytes]) -> None:
    """Keep an upload, and have the dialog open on it."""
    state = st.session_state
    state.tables_open, state.table_refusal = True, None
    try:
        state.table = desk.shelf.add_upload(file_name, content)
    except ShelfError as error:
        state.table_refusal = str(error)


def draw_way_in(desk: Desk) -> None:
    """A button, and the names that SQL can use."""
    if st.button("Tables"):
        st.session_state.tables_open = True
    if desk.reads_tpch:
        st.text("TPC-H: orders, lineitem, …")
    else:
        st.text(printable(listing(map(sql_name, desk.shelf.tables))) or "Add your own, for SQL")


def draw(desk: Desk, worker: Worker) -> None:
    if st.session_state.get("tables_open"):
        _dialog(desk, worker)


def _close() -> None:
    st.session_state.tables_open = False


@st.dialog("Tables", width="large", on_dismiss=_close)
def _dialog(desk: Desk, worker: Worker) -> None:
    state, shelf = st.session_state, desk.shelf
    left, right = st.columns([2, 5])
    with left:
        _draw_sources(desk)
        if names := list(shelf.tables):
            state.table = state.get("table") if state.get("table") in names else names[0]
            st.radio("Tables", names, key="table", format_func=_as_label, width="stretch")
    with right:
        if names:
            _draw_table(desk, state.table, worker)
        else:
            st.caption(
                "Each Parquet, CSV, NDJSON or Arrow file becomes a table that SQL can name: `orders.csv` is "
                "`orders`. So does each folder of such files. Uploads are kept until this tab is closed."
            )


def _draw_sources(desk: Desk) -> None:
    state = st.session_state
    key = f"data-{state.get('data_uploads', 0)}"

    def take_uploads() -> None:
        state.data_uploads = state.get("data_uploads", 0) + 1  # A new key empties the uploader.
        for upload in state[key]:
            add(desk, upload.name, upload)

    def take_folder() -> None:
        try:
            desk.shelf.choose_folder(state.folder)
            state.table_refusal = None
        except ShelfError as error:
            state.table_refusal = str(error)

    st.file_uploader("Upload files", SUFFIXES, accept_multiple_files=True, key=key, on_change=take_uploads)
    st.text_input(
        "Or use a folder on this machine",
        str(desk.shelf.folder or ""),
        key="folder",
        placeholder="~/data",
        on_change=take_folder,
    )
    if refusal := state.get("table_refusal"):
        st.html(_notice(refusal, "failed"))


def _draw_table(desk: Desk, name: str, worker: Worker) -> None:
    shelf = desk.shelf
    path = shelf.tables[name]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        origin = f"uploaded as {path.name}" if shelf.is_upload(path) else str(path)
        st.html(f'<p class="table-name"><b>{_text(sql_name(name))}</b> {_text(origin)}</p>')
        if shelf.is_upload(path):
            st.button("Remove", on_click=shelf.remove_upload, args=(path,))
        if st.button("Query it", type="primary"):
            desk.run_sql(f"{name}.sql", first_rows_of(name))
            st.session_state.picked = desk.label
            _close()
            st.rerun()
    _draw_read_options(desk, path)
    run = shelf.look_at(name, None if desk.running else worker)
    if run is None:
        st.caption("A query is running. The first rows will show when it ends.")
        return
    with st.spinner("Reading the first rows"):
        run.over.wait(_PATIENCE_SECONDS)
    st.html(_found(run.finished) if run.finished else _notice("This table is still being read.", "doubt"))


def _draw_read_options(desk: Desk, path: Path) -> None:
    format = format_of(path) if path.is_file() else next(filter(None, map(format_of, path.rglob("*"))), None)
    if format in ("parquet", "ipc"):
        return
    now, chosen = desk.shelf.read_options.get(path, {}), {}
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for option in _FOR_NDJSON if format == "ndjson" else _READ_OPTIONS:
            label, labels = _READ_OPTIONS[option]
            values = list(dict.fromkeys([*labels, *([now[option]] if option in now else [])]))
            chosen[option] = st.selectbox(
                label,
                values,
                index=values.index(now[option]) if option in now else None,
                format_func=lambda value, labels=labels: labels.get(value, value),
                placeholder={"encoding": "UTF-8", "null_values": "Empty", "has_header": "Yes"}.get(
                    option, "Detect"
                ),
                accept_new_options=option in ("encoding", "null_values"),
                help=f"The option `{option}`",
                key=f"{option}-{path}",
            )
    desk.shelf.read_options[path] = {option: value for option, value in chosen.items() if value is not None}


def _found(finished: Finished) -> str:
    """What the reader made of the table."""
    recording = finished.recording
    scan = next((node for node in recording.nodes if node.kind.startswith("multi-scan")), None)
    parts = [_summary(scan)] if scan else []
    parts.append(warnings_of(recording))
    if recording.outcome.message:
        parts.append(_notice(recording.outcome.message.partition("\n")[0], "failed"))
        if scan and scan.columns:
            parts.append(f"<p>{_text(', '.join(f'{n} ({t})' for n, t in scan.columns.items()))}</p>")
    return "".join([*parts, *map(_grid, finished.results)])


def warnings_of(recording: Recording | None) -> str:
    """What the run's scans warned of, as HTML."""
    facts = (fact for node in (recording.nodes if recording else ()) for fact in node.facts.items())
    texts = dict.fromkeys(text for name, text in facts if name.startswith("warning"))
    notices = "".join(_notice(text, "doubt") for text in texts)
    return notices and f'<div class="run-warnings">{notices}</div>'


def _summary(scan: Node) -> str:
    table = scan.traits.table
    facts = [rows(table.rows)] if table and table.rows is not None else []
    facts.append(f"{len(scan.columns or ()):,} column" + "s" * (len(scan.columns or ()) != 1))
    facts += [line for line in scan.detail[1:] if not line.startswith(_SCAN_LINES)]
    return f'<p class="table-facts">{_text(" · ".join(facts))}</p>'


def _grid(preview: Preview) -> str:
    def cell(tag: str, numeric: bool, content: str) -> str:
        return f'<{tag} class="{"number" * numeric}">{content}</{tag}>'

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
    cut = f"<p>The first {len(columns)} columns.</p>" * (len(columns) < preview.width)
    return f'<div class="first-rows" tabindex="0"><table><tr>{head}</tr>{body}</table></div>{cut}'


def _notice(text: str, kind: str) -> str:
    """An upload goes by the name that the user knows."""
    return f'<p class="table-notice {kind}">{_text(_UPLOADS_FOLDER.sub("", text))}</p>'


def _as_label(name: str) -> str:
    """Streamlit reads a label as Markdown, and shows only code as it is."""
    fence = "`" * (name.count("`") + 1)
    return f"{fence} {printable(name)} {fence}"


def _text(text: str) -> str:
    return escape(printable(text))
