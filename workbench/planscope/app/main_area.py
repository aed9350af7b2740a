"""The main area: the viewer."""

import streamlit as st

from planscope.app.entries import SavedRun, address_of
from planscope.app.fixing import fixed_texts
from planscope.app.scripts import client_script, read_asset
from planscope.app.session import Session
from planscope.app.viewer_route import IMPORT_VIEWER
from planscope.render.html.assets import read, stylesheet

_SCRIPT = [
    read("loader.js"),
    client_script(),
    f"const {{ createViewer, pageAroundView }} = await {IMPORT_VIEWER};",
    read_asset("host.js"),
]
_viewer = st.components.v2.component("planscope_viewer", js="\n".join(_SCRIPT), css=stylesheet())


def draw(session: Session) -> None:
    """Draw the document on show. What the user does in the viewer comes back through link.py."""
    document = session.document
    stale = session.is_running_on_show
    data = {
        "label": session.label,
        "address": address_of(document.entry),
        "view": None if session.is_following else document.view_json,
        "notice": "" if stale or session.is_following else document.notice,
        "stale": stale,
        "run": document.run_number,
        "failure": document.failing_rows and document.failing_rows.model_dump(),
        "can_run": not isinstance(document.entry, SavedRun),
        "job": session.folder.summary_label if session.folder and document.path else None,
        "is_followed": session.is_following,
        "inquiry": document.inquiry and document.inquiry.for_the_viewer(),
        "fixed": fixed_texts(document.view),
        "proof": _proof_on_show(session),
        "baselines": session.baselines,
        "baseline": document.baseline,
    }
    _viewer(key="viewer", data=data)


def _proof_on_show(session: Session) -> dict[str, object] | None:
    proof = session.proof
    if proof is None or proof.view is not session.document.view:
        return None
    proof.was_shown_running = is_running = proof.is_running
    verdict = proof.verdict and proof.verdict.model_dump()
    return {"finding": proof.finding, "is_running": is_running, "verdict": verdict}
