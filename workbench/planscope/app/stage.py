"""The main area: the viewer, and the progress of a run over it."""

from importlib.resources import files

import streamlit as st

from planscope.app.desk import Desk
from planscope.render.assets import module_url, stylesheet
from planscope.worker.client import Run, Worker

_POLL_SECONDS = 0.25

_HOST = (files(__package__) / "host.js").read_text("utf-8").replace("planscope:viewer", module_url())
_viewer = st.components.v2.component("planscope_viewer", js=_HOST, css=stylesheet())


def draw(desk: Desk, worker: Worker) -> None:
    sheet = desk.sheet
    stale = desk.running is not None and desk.running[0] is sheet
    _viewer(key="viewer", data={"view": sheet.view, "notice": "" if stale else sheet.notice, "stale": stale})
    if desk.running:
        _draw_progress(desk.running[1], worker)


@st.fragment(run_every=_POLL_SECONDS)
def _draw_progress(run: Run, worker: Worker) -> None:
    if run.finished:
        st.rerun()
    activity, share = run.progress
    with st.container(key="progress", horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(gap="xsmall"):
            st.text("Cancelling" if run.cancelled else activity)
            if share is None:
                st.html('<div class="under-way"></div>')
            else:
                st.progress(min(share, 1.0))
        st.button("Cancel", on_click=worker.cancel, disabled=run.cancelled)
