"""The Tables dialog: add files or a folder, and see each table's columns and first rows."""

from pathlib import Path
from typing import IO

import streamlit as st

from planscope.app import table_html
from planscope.app.catalog import (
    SUFFIXES,
    CatalogError,
    TableCatalog,
    first_rows_in_python,
    first_rows_of,
    sql_name,
)
from planscope.app.entries import OwnQuery
from planscope.app.read_options import CONTROLS, choice_for, options_of
from planscope.app.session import Session
from planscope.queries.query_file import QueryFile
from plantext import listing, printable

_WAIT_SECONDS = 120


def add(session: Session, file_name: str, content: IO[bytes]) -> None:
    """Keep an upload, and have the dialog open on it."""
    state = st.session_state
    state.tables_open, state.table_refusal = True, None
    try:
        state.table = session.catalog.add_upload(file_name, content)
    except CatalogError as error:
        state.table_refusal = str(error)


def draw_button(session: Session) -> None:
    """A button, and the names that the query on show can use."""
    if st.button("Tables"):
        st.session_state.tables_open = True
    catalog = session.catalog
    if session.reads_tpch(session.document):
        st.text("TPC-H: orders, lineitem, …")
    else:
        names = map(sql_name, catalog.tables) if session.document.is_sql else catalog.uploads
        st.text(printable(listing(names)) or "Add your own files")


def draw(session: Session) -> None:
    if st.session_state.get("tables_open"):
        _dialog(session)


def _close() -> None:
    st.session_state.tables_open = False


@st.dialog("Tables", width="large", on_dismiss=_close)
def _dialog(session: Session) -> None:
    state, catalog = st.session_state, session.catalog
    left, right = st.columns([2, 5])
    with left:
        _draw_sources(session)
        if names := list(catalog.tables):
            state.table = state.get("table") if state.get("table") in names else names[0]
            st.radio("Tables", names, key="table", format_func=_as_label, width="stretch")
    with right:
        if names:
            _draw_table(session, state.table)
        else:
            st.caption(
                "Each Parquet, CSV, NDJSON or Arrow file becomes a table that SQL can name: `orders.csv` is "
                "`orders`. So does each folder of such files. Python reads an upload by its file's name, "
                'as in `pl.scan_csv("orders.csv")`. '
                "Uploads are kept for an hour "
                "after this tab is closed."
            )


def _draw_sources(session: Session) -> None:
    state = st.session_state
    key = f"data-{state.get('data_uploads', 0)}"

    def take_uploads() -> None:
        state.data_uploads = state.get("data_uploads", 0) + 1  # A new key empties the uploader.
        for upload in state[key]:
            add(session, upload.name, upload)

    def take_folder() -> None:
        try:
            session.catalog.choose_folder(state.folder)
            state.table_refusal = None
        except CatalogError as error:
            state.table_refusal = str(error)

    st.file_uploader("Upload files", SUFFIXES, accept_multiple_files=True, key=key, on_change=take_uploads)
    st.text_input(
        "Or use a folder on this machine",
        str(session.catalog.folder or ""),
        key="folder",
        placeholder="~/data",
        on_change=take_folder,
    )
    if refusal := state.get("table_refusal"):
        st.html(table_html.notice(refusal, "failed"))


def _draw_table(session: Session, name: str) -> None:
    catalog = session.catalog
    path = catalog.tables[name]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        origin = f"uploaded as {path.name}" if catalog.is_upload(path) else str(path)
        st.html(table_html.heading(sql_name(name), origin))
        if catalog.is_upload(path):
            st.button("Remove", on_click=catalog.remove_upload, args=(path,))
        if st.button("Use it in Python"):
            _run_as(session, f"{name}.py", first_rows_in_python(name, catalog))
        if st.button("Query it", type="primary"):
            _run_as(session, f"{name}.sql", first_rows_of(name))
    _draw_read_options(catalog, path)
    run = catalog.preview_run(name, None if session.running else session.worker)
    if run is None:
        st.caption("A query is running. The first rows will show when it ends.")
        return
    with st.spinner("Reading the first rows"):
        run.over.wait(_WAIT_SECONDS)
    st.html(
        table_html.preview_html(catalog.reworded(run.finished, is_sql=True))
        if run.finished
        else table_html.notice("This table is still being read.", "doubt")
    )


def _run_as(session: Session, file_name: str, text: str) -> None:
    session.open(OwnQuery(QueryFile(name=file_name, file=file_name, text=text)), run=True)
    _close()
    st.rerun()


def _draw_read_options(catalog: TableCatalog, path: Path) -> None:
    now, chosen = catalog.read_options.get(path, {}), {}
    with st.container(horizontal=True, gap="xsmall"):
        for option in options_of(path):
            control = CONTROLS[option]
            current = [choice_for(option, now[option])] if option in now else []
            choices = list(dict.fromkeys([*control.choices, *current]))
            choice = st.selectbox(
                control.label,
                choices,
                index=choices.index(current[0]) if current else None,
                placeholder=control.unless_chosen,
                accept_new_options=control.takes_any_text,
                # An upload makes the controls anew, or a new file would get the old one's options.
                key=f"{option}-{path}-{catalog.uploads_made}",
                width=120,
            )
            if choice is not None:
                chosen[option] = control.choices.get(choice, choice)
    catalog.read_options[path] = chosen


def _as_label(name: str) -> str:
    """Streamlit reads a label as Markdown, and shows only code as it is."""
    fence = "`" * (name.count("`") + 1)
    return f"{fence} {printable(name)} {fence}"
