"""The page's script. Streamlit runs it from the top after everything that the user does."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path

import streamlit as st

from planscope.app import editor, folder_list, sidebar, stage, tables
from planscope.app.desk import Desk
from planscope.app.documents import Opening
from planscope.app.shelf import Shelf
from planscope.lessons.lesson import LessonError
from planscope.worker.client import Worker

# A query that ends this soon is shown at once, with no flash of a progress bar.
_PATIENCE_SECONDS = 0.3

_STYLE = "".join((files(__package__) / name).read_text("utf-8") for name in ("page.css", "tables.css"))
_ICON = (files(__package__) / "icon.svg").read_text("utf-8")


@st.cache_resource(scope="session", show_spinner=False, on_release=Worker.close)
def _own_worker(_spares: Iterator[Worker]) -> Worker:
    """This tab's worker. It is closed when the tab is."""
    return next(_spares, None) or Worker()


@st.cache_resource(scope="session", show_spinner=False, on_release=Shelf.close)
def _own_shelf(_given: Mapping[str, Path]) -> Shelf:
    """This tab's tables. Its uploads are deleted when it is closed."""
    return Shelf(_given)


def _new_desk(opening: Opening, shelf: Shelf) -> Desk:
    """Open on what the URL names, if it names anything."""
    try:
        desk = Desk(opening, shelf)
    except (LessonError, OSError) as error:
        problem = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) else error
        st.container(key="unreadable").text(f"{problem}\n\nMend that, and reload this page.")
        st.stop()
    for kind in ("query", "lesson"):
        if (name := st.query_params.get(kind)) and not desk.go_to({kind: name}):
            st.toast(f"The URL names a {kind} that is not here, so the page has opened on something else.")
    return desk


def draw_page(opening: Opening, given_tables: Mapping[str, Path], spares: Iterator[Worker]) -> None:
    st.set_page_config(page_title="planscope", page_icon=_ICON, layout="wide", initial_sidebar_state=410)
    st.html(f"<style>{_STYLE}</style>")
    if "desk" not in st.session_state:
        st.session_state.desk = _new_desk(opening, _own_shelf(given_tables))
    desk: Desk = st.session_state.desk
    worker = _own_worker(spares)

    # The editor goes first: its text belongs to the sheet that was showing, even if another is now picked.
    editor.take_input(desk)
    sidebar.take_input(desk)
    if not desk.wants_run:
        desk.collect()
    while desk.wants_run:  # The end of a run on one engine may ask for a run on the other.
        desk.run(worker, sidebar.options()).over.wait(_PATIENCE_SECONDS)
        desk.collect()

    with st.sidebar:
        sidebar.draw(desk)
        editor.draw(desk)
        folder_list.draw(desk)
    stage.draw(desk, worker)
    tables.draw(desk, worker)
