"""The controls above the editor. Those that hold the user's choices are drawn by client/controls.js."""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import streamlit as st
from rich.filesize import decimal

import planscope_gallery
from morselflow.config import current_settings
from planscope.app import table_html, tables
from planscope.app.catalog import SUFFIXES
from planscope.app.entries import NEW_QUERY, NEW_SQL, Entry, LessonQuery, SavedRun, address_of, uploaded
from planscope.app.scripts import component_script, read_asset
from planscope.app.session import Session
from planscope.capture.morselflow.preview import MAX_ROWS
from planscope.lessons.lesson import LessonError
from planscope.queries.query_file import UnreadableQueryError
from planscope.recording.reading import RecordingError
from planscope.render.graphviz.limits import TooLargeError

_SCALES = (0.01, planscope_gallery.DEFAULT_SCALE, 1, 10)
_DOCUMENTS = (".py", ".sql", ".md", ".json", ".dot", ".gv", ".log", ".txt")

_controls = st.components.v2.component(
    "planscope_controls", js=component_script("renderControls"), css=read_asset("client/controls.css")
)


def take_upload(session: Session) -> None:
    """Open the file that was given to "Open a file", if one was."""
    state = st.session_state
    upload = state.get(_upload_key())
    if not upload:
        return
    # A new key empties the uploader and closes its popover.
    state.uploads = state.get("uploads", 0) + 1
    session.message = None
    try:
        if PurePath(upload.name).suffix.lower() in _DOCUMENTS:
            session.open(uploaded(upload.name, upload.getvalue(), session.document.entry))
        else:
            tables.add(session, upload.name, upload)
    except (LessonError, OSError, RecordingError, TooLargeError, UnreadableQueryError) as error:
        session.message = str(error)


def draw(session: Session) -> None:
    """Draw the list of queries, the settings, the ways to add a file, and any message."""
    defaults = current_settings()
    data = {
        "session": session.name,
        "entries": [_listed(label, document.entry) for label, document in session.documents.items()],
        "picked": asdict(session.picked),
        "uploads": list(session.catalog.uploads),
        "blank": {"python": NEW_QUERY.name, "sql": NEW_SQL.name},
        "defaults": {
            "scales": _SCALES,
            "scale": planscope_gallery.DEFAULT_SCALE,
            "threads": defaults.threads,
            "morsel_rows": defaults.morsel_rows,
            "memory_limit": decimal(defaults.memory_limit),
            "most_kept_rows": MAX_ROWS,
        },
    }
    _controls(key="controls", data=data)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall", key="files"):
        with st.popover("Open a file", key=f"open-{_upload_key()}"):
            st.file_uploader(
                "A query (.py, .sql), a lesson (.md), a recording (.json), Polars' plan (.dot) and then its "
                "log (.log), or data. Opening it runs none of its code.",
                type=list(dict.fromkeys([*_DOCUMENTS, *SUFFIXES])),
                key=_upload_key(),
            )
        if not isinstance(session.document.entry, LessonQuery | SavedRun):
            tables.draw_button(session)
    if session.message:
        st.container(key="refused").text(session.message)
    elif warnings := table_html.warnings_html(session.document.warnings):
        st.html(warnings)


def _listed(label: str, entry: Entry) -> dict[str, Any]:
    """An entry as client/workspace.js takes it."""
    listed: dict[str, Any] = {"label": label, "address": address_of(entry), "query": None, "lesson": None}
    if not isinstance(entry, SavedRun):
        listed["query"] = {"file": entry.file.file, "text": entry.file.text, "sql": entry.file.is_sql}
    if isinstance(entry, LessonQuery):
        lesson = entry.lesson
        own = lesson.options.model_dump(include={"morsel_rows", "lanes", "memory_limit", "disabled_rules"})
        listed["lesson"] = {"name": lesson.name, "title": lesson.title, **own}
    return listed


def _upload_key() -> str:
    return f"upload-{st.session_state.get('uploads', 0)}"
