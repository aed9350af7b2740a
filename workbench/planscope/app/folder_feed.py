"""Following a folder: the job's summary, or the query on show while it runs, with no rerun of the page."""

import streamlit as st

from planscope.app.scripts import read_asset
from planscope.app.session import Session

_POLL_SECONDS = 0.5

_feed = st.components.v2.component("planscope_folder", js=read_asset("folder-feed.js"))


def draw(session: Session) -> None:
    """Nothing is polled while a finished recording, or a query of another kind, is on show."""
    if session.is_following:
        _follow(session)
    elif session.folder:
        _feed(key="folder-feed", data=None)


@st.fragment(run_every=_POLL_SECONDS)
def _follow(session: Session) -> None:
    assert session.folder
    if session.label == session.folder.summary_label:
        _feed(key="folder-feed", data={"label": session.label, "job": session.folder.summary_json()})
        return
    session.read(session.document)
    if not session.document.is_running:
        st.rerun()
    _feed(key="folder-feed", data={"label": session.label, "view": session.document.view_json})
