"""A run that is going on: a progress bar until the engine starts, and then its reports for the viewer."""

from dataclasses import dataclass

import streamlit as st

from planscope.app.asking import Inquiry
from planscope.app.fixing import Proof
from planscope.app.scripts import read_asset
from planscope.app.session import Session
from planscope.debugging.live import Order
from planscope.queries.job import COMPILING
from planscope.render.graphviz.limits import TooLargeError
from planscope.render.html.live_view import updated_view
from planscope.render.html.view import View, view_of
from planscope.worker.client import Run, Worker
from planscope.worker.messages import Update

_POLL_SECONDS = 0.25
# An order's answer is awaited this long, so that a step shows at once and not at the next poll.
_ANSWER_SECONDS = 0.2

_feed_component = st.components.v2.component("planscope_feed", js=read_asset("feed.js"))


@dataclass
class _LiveFeed:
    """The worker's latest report on one run, as JSON for the viewer."""

    run: Run
    too_large: bool = False
    view: View | None = None
    update: Update | None = None
    text: str | None = None

    def refresh(self) -> None:
        update, file = self.run.update, self.run.file
        if self.too_large or update is self.update or not (update and update.snapshot and update.live):
            return
        try:
            self.view = self.view or view_of(update.snapshot, files={file.file: file.text})
        except TooLargeError:
            self.too_large = True
            return
        view = updated_view(self.view, update.snapshot, update.live)
        self.update = update
        if not update.live.has_started:
            self.view = None  # It was made of a plan that has no figures yet.
        self.text = f'{{"view":{view.model_dump_json()},"live":{update.live.model_dump_json()}}}'


def draw(session: Session) -> None:
    """Follow the run that is going on, if there is one, even while another query is on show."""
    if (inquiry := session.document.inquiry) and inquiry.was_shown_running:
        _await_answer(inquiry)
    if session.proof and session.proof.was_shown_running:
        _await_verdict(session.proof)
    if session.running is None:
        return
    _, run = session.running
    if getattr(st.session_state.get("live_feed"), "run", None) is not run:
        st.session_state.live_feed = _LiveFeed(run)
    _follow(st.session_state.live_feed, session, session.is_running_on_show)


@st.fragment(run_every=_POLL_SECONDS)
def _follow(feed: _LiveFeed, session: Session, on_show: bool) -> None:
    run, worker = feed.run, session.worker
    _pass_on_orders(run, worker)
    if run.finished:
        st.rerun()
    feed.refresh()
    if on_show and feed.text:
        data = {"run": run.number, "news": feed.text, "ordered": run.ordered}
        _feed_component(key="feed", data=data, default={"orders": None}, on_orders_change=lambda: None)
        if run.progress.activity == COMPILING:
            _draw_progress("progress-beside", run, session, feed.too_large, on_show)
    else:
        _draw_progress("progress" if on_show else "progress-elsewhere", run, session, feed.too_large, on_show)


@st.fragment(run_every=_POLL_SECONDS)
def _await_verdict(proof: Proof) -> None:
    if proof.was_shown_running and not proof.is_running:
        proof.was_shown_running = False
        st.rerun()


def _pass_on_orders(run: Run, worker: Worker) -> None:
    sent = st.session_state.get("feed", {}).get("orders")
    orders = map(Order.model_validate, sent["orders"] if sent and sent["run"] == run.number else [])
    for order in [order for order in orders if order.number > run.ordered]:
        run.reported.clear()
        worker.order(run, order)
        run.reported.wait(_ANSWER_SECONDS)


@st.fragment(run_every=_POLL_SECONDS)
def _await_answer(inquiry: Inquiry) -> None:
    if inquiry.was_shown_running and not inquiry.is_running:
        inquiry.was_shown_running = False
        st.rerun()


def _draw_progress(key: str, run: Run, session: Session, too_large: bool, on_show: bool) -> None:
    activity, share = run.progress
    if run.is_paused:
        activity = f"{run.file.name} is paused"
        if too_large:
            activity += ", but its plan is too large to draw"
    with st.container(key=key, horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(gap="xsmall"):
            st.text("Cancelling" if run.cancelled else activity)
            if not on_show:
                st.caption("Running another query ends it.")
            elif share is None:
                st.html('<div class="under-way"></div>')
            else:
                st.progress(min(share, 1.0))
        if not on_show and session.running and st.button("Go back to it"):
            session.pick(session.running[0].action.label)
            st.rerun()
        st.button("Cancel", on_click=session.worker.cancel, disabled=run.cancelled)
