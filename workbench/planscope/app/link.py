"""A component with nothing to show. It brings the browser's actions, and tells it which were taken."""

from typing import Any

import streamlit as st

from planscope.app.actions import Delivery
from planscope.app.scripts import component_script
from planscope.app.tabs import Tab
from planscope.app.viewer_route import IMPORT_VIEWER

# This is the first component on the page, so it has the viewer load while the server works out what to show.
_link = st.components.v2.component("planscope_link", js=f"{component_script('renderLink')}{IMPORT_VIEWER};")


def delivery() -> Delivery | None:
    """What the browser last sent over this connection, if it has sent anything."""
    sent: Delivery | None = st.session_state.get("delivery")
    return sent


def _keep_delivery() -> None:
    if sent := st.session_state.link.delivery:
        st.session_state.delivery = Delivery.model_validate(sent)


def draw(tab: Tab | None) -> None:
    """Draw it after the viewer, so that the browser has an action's effect before it has its receipt."""
    data: dict[str, Any] = {"visit": None}
    if tab and (sent := delivery()):
        document = tab.session.document
        ran = document.ran and {
            "label": tab.session.label,
            "text": document.ran.text,
            "disabled_rules": document.ran.disabled_rules,
            "error_line": document.error_line,
        }
        data = {"visit": sent.visit, "taken": tab.taken[sent.visit], "ran": ran}
    _link(key="link", data=data, on_delivery_change=_keep_delivery)
