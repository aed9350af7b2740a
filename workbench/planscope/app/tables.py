"""The Tables dialog: add files or a folder, and see each table's columns and first rows."""

from typing import IO

import streamlit as st

from morselflow.text import listing, printable
from planscope.app import read_options, table_html
from planscope.app.desk import Desk
from planscope.app.shelf import SUFFIXES, ShelfError, first_rows_of, sql_name
from planscope.worker.client import Worker

_PATIENCE_SECONDS = 120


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
        st.html(table_html.notice(refusal, "failed"))


def _draw_table(desk: Desk, name: str, worker: Worker) -> None:
    shelf = desk.shelf
    path = shelf.tables[name]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        origin = f"uploaded as {path.name}" if shelf.is_upload(path) else str(path)
        st.html(table_html.heading(sql_name(name), origin))
        if shelf.is_upload(path):
            st.button("Remove", on_click=shelf.remove_upload, args=(path,))
        if st.button("Query it", type="primary"):
            desk.run_sql(f"{name}.sql", first_rows_of(name))
            st.session_state.picked = desk.label
            _close()
            st.rerun()
    read_options.draw(desk, path)
    run = shelf.look_at(name, None if desk.running else worker)
    if run is None:
        st.caption("A query is running. The first rows will show when it ends.")
        return
    with st.spinner("Reading the first rows"):
        run.over.wait(_PATIENCE_SECONDS)
    st.html(
        table_html.found(run.finished)
        if run.finished
        else table_html.notice("This table is still being read.", "doubt")
    )


def _as_label(name: str) -> str:
    """Streamlit reads a label as Markdown, and shows only code as it is."""
    fence = "`" * (name.count("`") + 1)
    return f"{fence} {printable(name)} {fence}"
