"""The Tables dialog: add files or a folder, and see each table's columns and first rows."""

from typing import IO

import streamlit as st

from planscope.app import read_options, table_html
from planscope.app.catalog import SUFFIXES, CatalogError, first_rows_of, sql_name
from planscope.app.entries import OwnQuery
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
    """A button, and the names that SQL can use."""
    if st.button("Tables"):
        st.session_state.tables_open = True
    if session.reads_tpch(session.document):
        st.text("TPC-H: orders, lineitem, …")
    else:
        st.text(printable(listing(map(sql_name, session.catalog.tables))) or "Add your own, for SQL")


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
                "`orders`. So does each folder of such files. Uploads are kept for an hour "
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
        if st.button("Query it", type="primary"):
            file = QueryFile(name=f"{name}.sql", file=f"{name}.sql", text=first_rows_of(name))
            session.open(OwnQuery(file), run=True)
            _close()
            st.rerun()
    read_options.draw(session, path)
    run = catalog.preview_run(name, None if session.running else session.worker)
    if run is None:
        st.caption("A query is running. The first rows will show when it ends.")
        return
    with st.spinner("Reading the first rows"):
        run.over.wait(_WAIT_SECONDS)
    st.html(
        table_html.preview_html(run.finished)
        if run.finished
        else table_html.notice("This table is still being read.", "doubt")
    )


def _as_label(name: str) -> str:
    """Streamlit reads a label as Markdown, and shows only code as it is."""
    fence = "`" * (name.count("`") + 1)
    return f"{fence} {printable(name)} {fence}"
