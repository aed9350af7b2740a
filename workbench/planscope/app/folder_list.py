"""A folder's recordings as a list, in the place that a query's editor would take."""

import streamlit as st

from planscope.app.desk import Desk
from planscope.app.documents import SavedRun

_MOST_SHOWN = 100


def draw(desk: Desk) -> None:
    labels = [
        label
        for label, sheet in desk.sheets.items()
        if isinstance(sheet.document, SavedRun) and sheet.document.path
    ]
    if desk.label not in labels:
        return
    first = max(0, labels.index(desk.label) - _MOST_SHOWN // 2)
    with st.container(key="folder", gap=None):
        for label in labels[first : first + _MOST_SHOWN]:
            st.button(
                "`" + label.replace("`", "'") + "`",  # In a code span, Markdown leaves a file's name alone.
                key=f"listed-{label}",
                type="secondary" if label == desk.label else "tertiary",
                on_click=st.session_state.update,
                args=({"picked": label},),
                width="stretch",
            )
